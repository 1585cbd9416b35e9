package dev.varve.internal.spark.exports;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.data.SerializableHadoopConf;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.spark.registry.TableFolders;
import dev.varve.internal.storage.TableFiles;
import dev.varve.internal.storage.TablePaths;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/**
 * The folder of an exported table. An export's manifests name files of the Varve table, which must never be deleted
 * from here. So the files to delete are always found by listing this folder and matching the names that an export uses,
 * and never taken from a manifest.
 */
record ExportFolder(String location, Configuration hadoop) {
    private static final String DATA = "data";
    private static final String METADATA = "metadata";
    private static final String HINT = "version-hint.text";
    private static final Pattern SNAPSHOT_FILE = Pattern.compile(
            ".+\\.avro|[0-9a-f-]{36}(\\.metadata\\.json|-version-hint\\.temp)|v\\d+\\.metadata\\.json\\.[0-9a-f-]{36}\\.tmp");
    private static final Pattern VERSION_FILE = Pattern.compile("v?(\\d+)[.-].*metadata\\.json");

    static String fileName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    TableAccess access(SparkSession spark) {
        return new TableAccess(
                new TablePaths(qualified()), SerializableHadoopConf.broadcast(spark.sparkContext(), hadoop));
    }

    Path hint() {
        return child(METADATA, HINT);
    }

    Path versionFile(long version) {
        return child(METADATA, "v" + version + ".metadata.json");
    }

    boolean isWithin(String root) {
        return (qualified() + "/").startsWith(root + "/");
    }

    /** The copies, delete files, manifests, manifest lists and temporary files in the folder, used or not. */
    List<Path> exportedFiles() {
        return contents().filter(ExportFolder::isExported).toList();
    }

    /** Any file or folder here that is not among the {@link #exportedFiles}. */
    Optional<Path> findUnrelatedFile() {
        return contents().filter(path -> !isExported(path)).findFirst();
    }

    /**
     * Whether {@code version-hint.text} fails to name the current metadata file, as after a crash during a commit. Some
     * engines trust the hint, and would read an old version.
     */
    boolean isHintStale(String metadataLocation) {
        try (InputStream in = fileSystem().open(hint())) {
            return !fileName(metadataLocation).startsWith("v" + new String(in.readAllBytes(), UTF_8).strip() + ".");
        } catch (IOException unreadable) {
            return true;
        }
    }

    void delete(List<Path> files) {
        FileSystem fs = fileSystem();
        for (Path file : files) {
            try {
                if (!fs.delete(file, false) && fs.exists(file)) {
                    throw new IOException("the file system refused");
                }
            } catch (IOException e) {
                throw TableFiles.failure("remove", file, e);
            }
        }
    }

    /**
     * Deletes Iceberg's metadata files, which drops the table. The newest is deleted last, so that a crash cannot make
     * an older version the current one.
     */
    void deleteVersions() {
        delete(List.of(hint()));
        delete(children(child(METADATA))
                .filter(path -> version(path) >= 0 && !isExported(path))
                .sorted(Comparator.comparingLong(ExportFolder::version))
                .toList());
    }

    /** Deletes the exported files of a dropped table, and the folders that this leaves empty. */
    void clear() {
        delete(exportedFiles());
        for (Path folder : List.of(child(DATA), child(METADATA), new Path(location))) {
            if (children(folder).findAny().isEmpty()) {
                delete(List.of(folder));
            }
        }
    }

    static long version(Path path) {
        Matcher name = VERSION_FILE.matcher(path.getName());
        return name.matches() ? Long.parseLong(name.group(1)) : -1;
    }

    private static boolean isExported(Path path) {
        return switch (path.getParent().getName()) {
            case DATA -> WrittenFileName.parse(path.getName()).isPresent();
            case METADATA -> SNAPSHOT_FILE.matcher(path.getName()).matches();
            default -> false;
        };
    }

    private Stream<Path> contents() {
        return children(new Path(location))
                .flatMap(path -> Set.of(DATA, METADATA).contains(path.getName()) ? children(path) : Stream.of(path));
    }

    private Stream<Path> children(Path folder) {
        return TableFolders.children(fileSystem(), folder).stream().map(FileStatus::getPath);
    }

    private Path child(String... names) {
        return new Path(location + "/" + String.join("/", names));
    }

    private String qualified() {
        return fileSystem().makeQualified(new Path(location)).toString();
    }

    /**
     * The same file system that Iceberg writes through. On a local disk it keeps a checksum file beside each file, and
     * deletes the two together.
     */
    FileSystem fileSystem() {
        Path root = new Path(location);
        try {
            return root.getFileSystem(hadoop);
        } catch (IOException e) {
            throw TableFiles.failure("reach", root, e);
        }
    }
}
