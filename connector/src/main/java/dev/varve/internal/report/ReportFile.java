package dev.varve.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.VarveException;
import dev.varve.internal.storage.FileSystems;
import dev.varve.internal.storage.TableFiles;
import dev.varve.internal.storage.TableStore;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The file that a report is written to. It must lie outside the table, and may replace only an earlier report. */
public final class ReportFile {
    private static final byte[] SIGNATURE = LayoutReport.SIGNATURE.getBytes(UTF_8);

    private final FileSystem fs;
    private final Path path;
    private final Path table;

    /** Takes any Hadoop path, and fails if a report may not be written there. */
    public ReportFile(TableStore store, String location) {
        Path given;
        try {
            given = new Path(location.strip());
        } catch (IllegalArgumentException e) {
            throw refusal("'" + location + "'", "that is not a path");
        }
        fs = FileSystems.of(given, store.conf());
        path = fs.makeQualified(given);
        table = new Path(store.paths().root());
        if (location.strip().endsWith("/")) {
            throw refusal(path.toString(), "that names a folder");
        }
        try {
            checkPath();
        } catch (IOException e) {
            throw TableFiles.failure("reach", path, e);
        }
    }

    /** Returns the file's full path. */
    public String write(String page) {
        try (OutputStream out = fs.create(path, checkPath())) {
            out.write(page.getBytes(UTF_8));
        } catch (IOException e) {
            throw TableFiles.failure("write", path, e);
        }
        return path.toString();
    }

    /** Fails if a report may not be written to the path. Returns whether an earlier report is there. */
    private boolean checkPath() throws IOException {
        if (Objects.equals(host(path), host(table)) && (realPath(path) + "/").startsWith(realPath(table) + "/")) {
            throw refusal(path.toString(), "that is inside the table's folder");
        }
        // Hadoop reports a broken link as absent, and a pipe or a device as a file, so ask the local file system.
        boolean notRegularFile = isLocal(path)
                && Files.exists(local(path), LinkOption.NOFOLLOW_LINKS)
                && !Files.isRegularFile(local(path));
        if (!notRegularFile && !fs.exists(path)) {
            return false;
        }
        if (!notRegularFile && fs.getFileStatus(path).isFile()) {
            try (InputStream in = fs.open(path)) {
                if (Arrays.equals(in.readNBytes(SIGNATURE.length), SIGNATURE)) {
                    return true;
                }
            }
        }
        throw refusal(path.toString(), "something is there that is not an earlier report");
    }

    /** A path without its scheme, and on a local disk without symbolic links. */
    private static String realPath(Path path) throws IOException {
        if (!isLocal(path)) {
            return path.toUri().getPath();
        }
        java.nio.file.Path whole = local(path);
        java.nio.file.Path known = whole;
        while (known.getParent() != null && !Files.exists(known)) {
            known = known.getParent();
        }
        return known.toRealPath().resolve(known.relativize(whole)).toString().replace(File.separatorChar, '/');
    }

    /** The host of a path, without the scheme and the port, because those can be spelled in several ways. */
    private static String host(Path path) {
        return isLocal(path)
                ? ""
                : String.valueOf(path.toUri().getAuthority())
                        .replaceFirst(":\\d+$", "")
                        .toLowerCase(Locale.ROOT);
    }

    private static boolean isLocal(Path path) {
        return "file".equalsIgnoreCase(path.toUri().getScheme());
    }

    private static java.nio.file.Path local(Path path) {
        return new File(path.toUri().getPath()).toPath();
    }

    private static VarveException refusal(String place, String cause) {
        return VarveException.of(
                "VARVE_INVALID_ARGUMENT",
                "Cannot write the layout report to " + place + ": " + cause + ".",
                "Name a new file outside the table, such as '/tmp/layout.html'.");
    }
}
