package dev.varve.internal.config;

import static dev.varve.internal.config.TableProperties.subject;

import dev.varve.internal.metadata.TableDefinition;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A table's properties as typed values, with their defaults. Sizes are in bytes. */
public final class TableSettings implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final List<String> CODECS =
            List.of("zstd", "snappy", "gzip", "lz4_raw", "uncompressed", "lz4", "none");
    private static final int MAX_PAGE_SIZE = 1 << 30;

    private final long targetFragmentSize;
    private final long rowGroupSize;
    private final int pageSize;
    private final int pageRowLimit;
    private final String compression;
    private final Set<Integer> bloomFilterFields;
    private final List<Integer> searchFields;
    private final boolean shredsVariants;
    private final boolean allowWindow;
    private final Duration historyRetention;
    private final @Nullable Duration dataRetention;
    private final boolean singleWriter;
    private final boolean snapshotIsolation;
    private final boolean refreshesExportsOnCommit;
    private final boolean maintainsItself;

    private TableSettings(TableDefinition definition) {
        Map<String, String> stored = definition.properties();
        targetFragmentSize = read(stored, TableProperties.TARGET_FRAGMENT_SIZE, "256 MB", ValueParser::bytes);
        rowGroupSize = read(stored, TableProperties.ROW_GROUP_SIZE, "64 MB", ValueParser::bytes);
        pageSize = read(stored, TableProperties.PAGE_SIZE, "1 MB", TableSettings::parsePageSize);
        pageRowLimit = read(stored, TableProperties.PAGE_ROW_LIMIT, "8192", TableSettings::parseRowLimit);
        compression = read(stored, TableProperties.COMPRESSION, "zstd", TableSettings::parseCodec);
        bloomFilterFields = Set.copyOf(
                ColumnRoles.bloomFilters(definition.structure().schema().fields(), stored));
        searchFields = SearchColumns.fieldIds(definition);
        shredsVariants = read(stored, TableProperties.SHRED_VARIANTS, "true", ValueParser::flag);
        allowWindow = read(stored, TableProperties.ALLOW_WINDOW, "false", ValueParser::flag);
        historyRetention = read(stored, TableProperties.HISTORY_RETENTION, "7 days", DurationParser::parse);
        dataRetention = read(stored, TableProperties.DATA_RETENTION, "none", TableSettings::parseDataRetention)
                .orElse(null);
        singleWriter = read(stored, TableProperties.SINGLE_WRITER, "false", ValueParser::flag);
        snapshotIsolation = "snapshot".equals(stored.get(TableProperties.ISOLATION_LEVEL))
                && !ProtectingProperties.of(definition).serializable();
        refreshesExportsOnCommit = "on-commit".equals(stored.get(TableProperties.EXPORT_REFRESH));
        maintainsItself = "true".equals(stored.get(TableProperties.AUTO_MAINTAIN));
    }

    /** Reads the settings, and refuses a value that is not valid. */
    public static TableSettings of(TableDefinition definition) {
        return new TableSettings(definition);
    }

    public long targetFragmentSize() {
        return targetFragmentSize;
    }

    public long rowGroupSize() {
        return rowGroupSize;
    }

    public int pageSize() {
        return pageSize;
    }

    public int pageRowLimit() {
        return pageRowLimit;
    }

    /** One of {@code zstd}, {@code snappy}, {@code gzip}, {@code lz4_raw} and {@code uncompressed}. */
    public String compression() {
        return compression;
    }

    public Set<Integer> bloomFilterFields() {
        return bloomFilterFields;
    }

    public List<Integer> searchFields() {
        return searchFields;
    }

    public boolean shredsVariants() {
        return shredsVariants;
    }

    public boolean allowWindow() {
        return allowWindow;
    }

    public Duration historyRetention() {
        return historyRetention;
    }

    /** How long rows are kept; empty means for ever. */
    public Optional<Duration> dataRetention() {
        return Optional.ofNullable(dataRetention);
    }

    public boolean singleWriter() {
        return singleWriter;
    }

    public boolean snapshotIsolation() {
        return snapshotIsolation;
    }

    public boolean refreshesExportsOnCommit() {
        return refreshesExportsOnCommit;
    }

    public boolean maintainsItself() {
        return maintainsItself;
    }

    private static <T> T read(
            Map<String, String> stored, String name, String fallback, BiFunction<String, String, T> parser) {
        return parser.apply(subject(name), stored.getOrDefault(name, fallback));
    }

    private static int parsePageSize(String what, String text) {
        long bytes = ValueParser.bytes(what, text);
        if (bytes > MAX_PAGE_SIZE) {
            throw ValueParser.refusal(what, text, "is too large for a page", "Use 1 GB or less.");
        }
        return (int) bytes;
    }

    private static int parseRowLimit(String what, String text) {
        long rows = ValueParser.number(what, text);
        if (rows < 1 || rows > Integer.MAX_VALUE) {
            throw ValueParser.refusal(what, text, "is out of range", "Use 1 to " + Integer.MAX_VALUE + " rows.");
        }
        return (int) rows;
    }

    private static String parseCodec(String what, String text) {
        String codec = ValueParser.choice(what, text, CODECS);
        return switch (codec) {
            case "none" -> "uncompressed";
            case "lz4" -> "lz4_raw";
            default -> codec;
        };
    }

    private static Optional<Duration> parseDataRetention(String what, String text) {
        if (ValueParser.isNone(text)) {
            return Optional.empty();
        }
        Duration retention = DurationParser.parse(what, text);
        if (retention.isZero()) {
            throw ValueParser.refusal(
                    what, text, "would keep no rows", "Use 'none' to keep them all, or a duration such as '90 days'.");
        }
        return Optional.of(retention);
    }
}
