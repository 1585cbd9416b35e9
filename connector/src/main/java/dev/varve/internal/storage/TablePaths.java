package dev.varve.internal.storage;

import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.types.Micros;
import java.io.Serializable;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Where a table's files are. Metadata names them relative to the root, so a copy of the folder is a working table. */
public final class TablePaths implements Serializable {
    public static final String DATA = "data";
    public static final String METADATA = "metadata";
    static final String HINT = METADATA + "/hint.json";
    static final String FLOOR = METADATA + "/floor";
    public static final String IMPORTS = METADATA + "/imports";
    private static final Pattern TIMED_NAME =
            Pattern.compile(".*/([0-9a-f]{8}-[0-9a-f]{4}-8[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12})\\.[^/]*");
    private static final Pattern OWN = Pattern.compile(
            "data(/[0-9a-f-]{36}\\.(parquet|deletions|rows))?|metadata(/(manifests|floor|imports|(hint|\\d+)\\.json(\\.[0-9a-f-]{36}\\.tmp)?))?");
    private static final long serialVersionUID = 1L;

    private final String root;

    /** Takes what {@link Path#toString} gives for a qualified path: text that is not percent-encoded. */
    public TablePaths(String qualifiedRoot) {
        root = qualifiedRoot;
    }

    /**
     * Whether Varve could have created this file or folder. The path is directly in the table's root, or in
     * {@code data} or {@code metadata}.
     */
    public static boolean isOwn(String relative) {
        return OWN.matcher(relative).matches();
    }

    public String root() {
        return root;
    }

    /** The file at a relative path, which must not lead out of the table. */
    public Path resolve(String relative) {
        String enclosed = "/" + relative + "/";
        if (enclosed.contains("//")
                || enclosed.contains("/../")
                || enclosed.contains("/./")
                || relative.contains("\\")
                || relative.contains(":/")
                || relative.contains("\0")) {
            throw ErrorKind.UNSAFE_PATH.error(
                    "The metadata of " + root + " names the file '" + relative
                            + "', which is not a plain path inside the table.",
                    "The metadata is damaged or has been tampered with: restore it from a backup.");
        }
        return new Path(root.endsWith("/") ? root + relative : root + "/" + relative);
    }

    /** Resolves the path of a data file. Only an imported file may lie outside the table. */
    public Path resolve(DataFile file) {
        boolean absolute = file.path().startsWith("/") || file.path().contains(":/");
        return file.imported() != null && absolute ? new Path(file.path()) : resolve(file.path());
    }

    /** A relative path that no other task or attempt will choose. */
    public String newDataFile(String suffix) {
        return DATA + "/" + timedName() + suffix;
    }

    public String newManifest() {
        return METADATA + "/manifests/" + timedName() + ".manifest";
    }

    public String newManifestList() {
        return METADATA + "/manifests/" + UUID.randomUUID() + ".list";
    }

    /** When a file was begun, in microseconds by its writer's clock; empty if its name does not say. */
    public static OptionalLong begun(String relative) {
        Matcher name = TIMED_NAME.matcher(relative);
        return name.matches()
                ? OptionalLong.of(UUID.fromString(name.group(1)).getLeastSignificantBits() & Long.MAX_VALUE)
                : OptionalLong.empty();
    }

    /**
     * Returns a version 8 UUID that ends with the current time. Its first half is random, which spreads the load on an
     * object store.
     */
    private static UUID timedName() {
        long random = UUID.randomUUID().getMostSignificantBits();
        return new UUID((random & ~0xF000L) | 0x8000L, Long.MIN_VALUE | Micros.of(Instant.now()));
    }

    public static String versionFile(long version) {
        return METADATA + "/" + version + ".json";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TablePaths paths && root.equals(paths.root);
    }

    @Override
    public int hashCode() {
        return root.hashCode();
    }

    @Override
    public String toString() {
        return root;
    }
}
