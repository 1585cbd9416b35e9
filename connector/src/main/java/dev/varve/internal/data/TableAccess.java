package dev.varve.internal.data;

import dev.varve.internal.storage.FileSystems;
import dev.varve.internal.storage.TablePaths;
import java.io.Serializable;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.broadcast.Broadcast;

/** How a task reaches the files of a table. */
public record TableAccess(TablePaths paths, Broadcast<SerializableHadoopConf> hadoop) implements Serializable {

    public Configuration configuration() {
        return hadoop.value().configuration();
    }

    public org.apache.hadoop.fs.FileSystem fileSystem(org.apache.hadoop.fs.Path path) {
        return FileSystems.of(path, configuration());
    }
}
