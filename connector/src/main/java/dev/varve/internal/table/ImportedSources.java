package dev.varve.internal.table;

import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.storage.TableFiles;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.storage.TableStore;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The ledger of the sources that were imported into a snapshot, even if their rows were deleted later. It stores hashes
 * of the sources, so it reveals no path.
 *
 *
 * <p>Each import writes one ledger file, which also lists the earlier ledger files, and records the file's id in the
 * snapshot's transactions. A rollback therefore forgets the imports that it undoes, and other commits never read or
 * write the ledger.
 */
public final class ImportedSources {
    /** The application id under which a snapshot records its newest ledger file. */
    public static final String TRANSACTION = "varve.imports";

    private static final int RANDOM_BITS = 24;
    private static final int MAX_BYTES = 1 << 30;

    private record LedgerFile(List<Long> earlier, List<UUID> keys) {}

    private final TableFiles files;
    private final List<Long> ids = new ArrayList<>();
    /** For each source, the id of the last file that records it. */
    private final Map<UUID, Long> keys = new HashMap<>();

    private ImportedSources(TableFiles files) {
        this.files = files;
    }

    /** The ledger of a snapshot, or of a table that does not exist yet. */
    public static ImportedSources of(TableStore store, @Nullable Snapshot snapshot) {
        ImportedSources ledger = new ImportedSources(store.files());
        Long newest = snapshot == null ? null : snapshot.transactions().get(TRANSACTION);
        if (newest != null) {
            LedgerFile file = ledger.read(newest);
            ParallelReads.forEach(file.earlier(), ledger::read, (id, earlier) -> ledger.add(id, earlier));
            ledger.add(newest, file);
        }
        return ledger;
    }

    public boolean contains(String source) {
        return keys.containsKey(key(source));
    }

    /** Whether the last import that recorded one source is also the last that recorded the other. */
    public boolean lastRecordedTogether(String source, String other) {
        return contains(source) && Objects.equals(keys.get(key(source)), keys.get(key(other)));
    }

    /**
     * Writes a new ledger file that adds these sources.
     *
     * @param version the table's newest version. The id is derived from it, so that it exceeds every id recorded
     *     before.
     * @return the id to record
     */
    public long extend(Collection<String> sources, long version) {
        long id = (version + 1) << RANDOM_BITS | ThreadLocalRandom.current().nextInt(1 << RANDOM_BITS);
        ByteBuffer out = ByteBuffer.allocate(2 * Integer.BYTES + Long.BYTES * (ids.size() + 2 * sources.size()));
        out.putInt(0).putInt(ids.size());
        ids.forEach(out::putLong);
        sources.stream()
                .map(ImportedSources::key)
                .forEach(key -> out.putLong(key.getMostSignificantBits()).putLong(key.getLeastSignificantBits()));
        files.write(path(id), out.putInt(0, checksum(out.array())).array());
        return id;
    }

    /** The path of a ledger file. No manifest refers to these files, and they are never deleted. */
    public static String path(long id) {
        return TablePaths.IMPORTS + "/" + id + ".ledger";
    }

    private void add(long id, LedgerFile file) {
        ids.add(id);
        file.keys().forEach(key -> keys.put(key, id));
    }

    private LedgerFile read(long id) {
        String name = files.name(path(id));
        byte[] bytes = files.readIfPresent(path(id), MAX_BYTES).orElseThrow(() -> FileErrors.missing(name));
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (bytes.length < 2 * Integer.BYTES || in.getInt() != checksum(bytes)) {
            throw FileErrors.corrupt(name, "its checksum does not match");
        }
        LedgerFile file = new LedgerFile(new ArrayList<>(), new ArrayList<>());
        for (int left = in.getInt(); left > 0; left--) {
            file.earlier().add(in.getLong());
        }
        while (in.hasRemaining()) {
            file.keys().add(new UUID(in.getLong(), in.getLong()));
        }
        return file;
    }

    private static int checksum(byte[] file) {
        return ByteRange.of(0, Arrays.copyOfRange(file, Integer.BYTES, file.length))
                .crc32c();
    }

    private static UUID key(String source) {
        try {
            ByteBuffer hash = ByteBuffer.wrap(
                    MessageDigest.getInstance("SHA-256").digest(source.getBytes(StandardCharsets.UTF_8)));
            return new UUID(hash.getLong(), hash.getLong());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}
