package dev.varve.internal.spark.exports;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.data.SerializableHadoopConf;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.spark.catalog.TableFolders;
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
 * The folder of an exported table. Only files that are listed here, under the names that an export gives, are ever
 * deleted; no path is taken from a manifest, so no file of a Varve table can be.
 */
record ExportFolder(String location, Configuration hadoop) {
    private static final String DATA = "data";
    private static final String METADATA = "metadata";
    private static final String HINT = "version-hint.text";
    private static final Pattern SNAPSHOT_FILE =
            Pattern.compile(".+\\.avro|[0-9a-f-]{36}(\\.metadata\\.json|-version-hint\\.temp)");
    private static final Pattern VERSION_FILE = Pattern.compile("v?(\\d+)[.-].*metadata\\.json");

    static String fileName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    TableAccess access(SparkSession spark) {
        return new TableAccess(
                new TablePaths(qualified()), SerializableHadoopConf.broadcast(spark.sparkContext(), hadoop));
    }

    boolean isWithin(String root) {
        return (qualified() + "/").startsWith(root + "/");
    }

    /** The merged files, manifests, manifest lists and temporary files, whether or not a snapshot uses them. */
    List<Path> exportedFiles() {
        return contents().filter(ExportFolder::isExported).toList();
    }

    /** Something that is not among the {@link #exportedFiles}. */
    Optional<Path> anythingElse() {
        return contents().filter(path -> !isExported(path)).findFirst();
    }

    /** Whether the last commit stopped short of the hint, which some engines read without looking further. */
    boolean hintLags(String metadataLocation) {
        try (InputStream in = fileSystem().open(child(METADATA, HINT))) {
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

    /** Ends the table. The newest version goes last, so that a crash cannot leave an older one on show. */
    void deleteVersions() {
        delete(List.of(child(METADATA, HINT)));
        delete(children(child(METADATA))
                .filter(path -> version(path) >= 0 && !isExported(path))
                .sorted(Comparator.comparingLong(ExportFolder::version))
                .toList());
    }

    /** Deletes the exported files of a table that has ended, and the folders that this leaves empty. */
    void clear() {
        delete(exportedFiles());
        for (Path folder : List.of(child(DATA), child(METADATA), new Path(location))) {
            if (children(folder).findAny().isEmpty()) {
                delete(List.of(folder));
            }
        }
    }

    private static long version(Path path) {
        Matcher name = VERSION_FILE.matcher(path.getName());
        return name.matches() ? Long.parseLong(name.group(1)) : -1;
    }

    private static boolean isExported(Path path) {
        return switch (path.getParent().getName()) {
            case DATA -> ExportedCopies.keyOf(path.getName()).isPresent();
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

    /** The one that Iceberg writes through, which locally keeps a checksum file beside each file. */
    private FileSystem fileSystem() {
        Path root = new Path(location);
        try {
            return root.getFileSystem(hadoop);
        } catch (IOException e) {
            throw TableFiles.failure("reach", root, e);
        }
    }
}
