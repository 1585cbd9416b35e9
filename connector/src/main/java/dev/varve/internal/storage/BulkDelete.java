package dev.varve.internal.storage;

import java.io.IOException;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Deletes many files with one request, on storage that can. Hadoop has had the call since 3.4.1, and offers it through
 * a class that is meant to be used by reflection.
 */
final class BulkDelete {
    private static final String CAPABILITY = "fs.capability.bulk.delete";
    private static final String HADOOP_CLASS = "org.apache.hadoop.io.wrappedio.WrappedIO";

    private BulkDelete() {}

    /** Returns false, and deletes nothing, if the storage takes one file at a time. */
    static boolean tryDelete(FileSystem fs, Path root, List<Path> files) {
        try {
            if (files.size() < 2 || !FileSystems.isRemote(root) || !fs.hasPathCapability(root, CAPABILITY)) {
                return false;
            }
            Class<?> hadoop = Class.forName(HADOOP_CLASS);
            int perRequest = (Integer) MethodUtils.invokeStaticMethod(hadoop, "bulkDelete_pageSize", fs, root);
            if (perRequest == 1) {
                return false;
            }
            // One request after another, because S3 counts each file against its limit of writes per second.
            for (List<Path> page : ListUtils.partition(files, perRequest)) {
                List<?> refused = (List<?>) MethodUtils.invokeStaticMethod(hadoop, "bulkDelete_delete", fs, root, page);
                if (!refused.isEmpty()) {
                    throw new IOException("the storage refused " + refused.get(0));
                }
            }
            return true;
        } catch (IOException | ReflectiveOperationException e) {
            throw TableFiles.failure("delete files of", root, e.getCause() == null ? e : e.getCause());
        }
    }
}
