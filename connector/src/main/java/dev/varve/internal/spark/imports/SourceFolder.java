package dev.varve.internal.spark.imports;

import dev.varve.VarveException;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.storage.FileSystems;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.storage.TableFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** Lists the data files under a folder. Refuses a folder that belongs to a Delta, Hudi, Iceberg or Varve table. */
final class SourceFolder {
    /** A file, by its qualified path. */
    record File(String path, long size) implements Serializable {}

    private static final Pattern ICEBERG_METADATA = Pattern.compile(".*\\.metadata\\.json(\\.gz)?");
    private static final Pattern VARVE_METADATA = Pattern.compile("\\d+\\.json");
    private static final String METADATA = "metadata";

    private final SparkSession spark;
    private final ImportRequest request;
    private final String table;
    private final FileSystem fs;
    private final Path root;

    /** The folder, or the single file, at {@code location}. */
    SourceFolder(ImportRequest request, ImportTarget target, String location) {
        this.request = request;
        spark = request.spark();
        table = target.name();
        Path given;
        try {
            given = new Path(location);
        } catch (IllegalArgumentException e) {
            throw noSuchSource("'" + location + "' is not a path");
        }
        fs = FileSystems.of(given, target.store().conf());
        root = canonical(fs.makeQualified(given));
        if ((root + "/").startsWith(canonical(new Path(target.store().paths().root())) + "/")) {
            throw VarveException.of(
                    "VARVE_LOCATION_IN_USE",
                    "Cannot import " + root + ": it lies in the folder of " + table
                            + ", whose maintenance deletes files there.",
                    "Move the files elsewhere first.");
        }
    }

    String root() {
        return root.toString();
    }

    /** The files, sorted by path. Empty files and those that Spark treats as hidden are left out. */
    List<File> list() {
        for (Path above = root.getParent(); above != null; above = above.getParent()) {
            refuseTableAbove(above);
        }
        List<File> files = new ArrayList<>();
        List<Path> streamOutputs = new ArrayList<>();
        for (List<Path> level = List.of(root); !level.isEmpty(); ) {
            List<Path> below = new ArrayList<>();
            ParallelReads.forEach(level, this::children, (folder, children) -> {
                Set<String> names = children.stream()
                        .map(child -> child.getPath().getName())
                        .collect(Collectors.toSet());
                refuseTable(folder, names::contains);
                if (names.contains("_spark_metadata")) {
                    streamOutputs.add(folder);
                }
                children.stream()
                        .filter(child -> !isHidden(child.getPath().getName()))
                        .forEach(child -> {
                            if (child.isDirectory()) {
                                below.add(child.getPath());
                            } else if (child.getLen() > 0) {
                                files.add(new File(child.getPath().toString(), child.getLen()));
                            }
                        });
            });
            level = below;
        }
        streamOutputs.forEach(folder -> keepCommitted(folder, files));
        if (files.isEmpty()) {
            throw noSuchSource(root + " holds no data file");
        }
        files.sort(Comparator.comparing(File::path));
        return files;
    }

    /** Resolves the symbolic links in a local path, so that a file always has the same path. */
    private static Path canonical(Path path) {
        try {
            return "file".equals(path.toUri().getScheme())
                    ? new Path("file", null, new java.io.File(path.toUri().getPath()).getCanonicalPath())
                    : path;
        } catch (IOException e) {
            throw TableFiles.failure("resolve", path, e);
        }
    }

    private static boolean isHidden(String name) {
        return name.startsWith(".") || (name.startsWith("_") && !name.contains("=")) || name.endsWith("._COPYING_");
    }

    private List<FileStatus> children(Path folder) {
        try {
            return List.of(fs.listStatus(folder));
        } catch (FileNotFoundException e) {
            throw noSuchSource(folder + " does not exist");
        } catch (IOException e) {
            throw TableFiles.failure("list", folder, e);
        }
    }

    /** A stream's output folder may hold files of batches that never committed. */
    private void keepCommitted(Path folder, List<File> files) {
        Set<String> committed = Arrays.stream(spark.read()
                        .schema("any INT")
                        .parquet(folder.toString())
                        .inputFiles())
                .map(uri -> canonical(new Path(URI.create(uri))).toString())
                .collect(Collectors.toSet());
        files.removeIf(file -> file.path().startsWith(folder + "/") && !committed.contains(file.path()));
    }

    private void refuseTableAbove(Path folder) {
        refuseTable(folder, name -> {
            try {
                return fs.getFileStatus(new Path(folder, name)).isDirectory();
            } catch (IOException absentOrForbidden) {
                return false;
            }
        });
    }

    /**
     * Fails if the folder is a table. Its files alone would give the wrong rows: they include other versions, and lack
     * the changes that only its metadata records.
     */
    private void refuseTable(Path folder, Predicate<String> has) {
        String text = folder.toString();
        List<String> metadata = has.test(METADATA)
                ? children(new Path(folder, METADATA)).stream()
                        .map(child -> child.getPath().getName())
                        .toList()
                : List.of();
        if (has.test("_delta_log")) {
            throw sourceIsTable(folder, "a Delta", copyStatement("delta." + ColumnReferences.quote(text)));
        } else if (has.test(".hoodie")) {
            throw sourceIsTable(folder, "a Hudi", copyStatement("<the Hudi table>"));
        } else if (metadata.stream().anyMatch(ICEBERG_METADATA.asMatchPredicate())) {
            String source = metadata.contains("version-hint.text") ? literal(text) : "'<catalog>.<namespace>.<table>'";
            throw sourceIsTable(
                    folder,
                    "an Iceberg",
                    "CALL " + request.catalog().name() + ".system.import_iceberg(table => " + literal(table)
                            + ", source_table => " + source + ")");
        } else if (metadata.contains("hint.json") && metadata.stream().anyMatch(VARVE_METADATA.asMatchPredicate())) {
            throw sourceIsTable(folder, "a Varve", copyStatement("<that table>"));
        }
    }

    private String copyStatement(String source) {
        return (request.catalog().find(request.table()).isPresent()
                        ? "INSERT INTO " + table
                        : "CREATE TABLE " + table + " USING varve AS")
                + " SELECT * FROM " + source;
    }

    private static String literal(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }

    private VarveException sourceIsTable(Path folder, String kind, String statement) {
        return VarveException.of(
                "VARVE_SOURCE_IS_A_TABLE",
                "Cannot import " + root + " as plain files: " + folder + " is " + kind
                        + " table, whose folder also holds deleted and uncommitted rows.",
                "Run this instead: " + statement);
    }

    private static VarveException noSuchSource(String cause) {
        return VarveException.of(
                "VARVE_NO_SUCH_SOURCE",
                "There is nothing to import: " + cause + ".",
                "Give source_path as a folder of Parquet files, or as one file, without wildcards.");
    }
}
