package dev.varve.internal.config;

import dev.varve.VarveException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks Delta and Iceberg table properties, which appear in statements that were written for those formats. */
final class OtherFormatProperties {
    private static final Logger LOG = LoggerFactory.getLogger(OtherFormatProperties.class);
    private static final Pattern OTHER_FORMAT_NAMES =
            Pattern.compile("(delta|write|read|commit|history|gc|compatibility|hoodie)\\..*|format-version");
    private static final String WRITE_AUDIT_PUBLISH = "write.wap.enabled";

    /** The prefixes of properties that ask for a protection that Varve lacks, each with the reason to refuse it. */
    private static final Map<String, String> UNENFORCEABLE = Map.of(
            "delta.constraints.",
                    "Varve takes CHECK constraints only from ADD CONSTRAINT and the properties 'check-constraint.<name>'",
            "encryption.key-id", "Varve does not encrypt, so it would store the rows in the clear");

    /** The prefixes of properties that have an equivalent in Varve, each with the name of that equivalent. */
    private static final Map<String, String> COUNTERPARTS = Map.ofEntries(
            Map.entry("write.target-file-size-bytes", TableProperties.TARGET_FRAGMENT_SIZE),
            Map.entry("delta.targetfilesize", TableProperties.TARGET_FRAGMENT_SIZE),
            Map.entry("write.parquet.compression-codec", TableProperties.COMPRESSION),
            Map.entry("delta.parquet.compression.codec", TableProperties.COMPRESSION),
            Map.entry("write.parquet.row-group-size-bytes", TableProperties.ROW_GROUP_SIZE),
            Map.entry("write.parquet.page-size-bytes", TableProperties.PAGE_SIZE),
            Map.entry("write.parquet.page-row-limit", TableProperties.PAGE_ROW_LIMIT),
            Map.entry("write.parquet.bloom-filter-", TableProperties.BLOOM_FILTER_COLUMNS),
            Map.entry("write.metadata.previous-versions-max", TableProperties.HISTORY_RETENTION),
            Map.entry("write.metadata.delete-after-commit", TableProperties.HISTORY_RETENTION),
            Map.entry("write.spark.accept-any-schema", "mergeSchema"),
            Map.entry("read.split.target-size", "spark.sql.files.maxPartitionBytes"),
            Map.entry("read.split.open-file-cost", "spark.sql.files.openCostInBytes"),
            Map.entry("read.parquet.vectorization.batch-size", "spark.sql.parquet.columnarReaderBatchSize"));

    private OtherFormatProperties() {}

    /** Checks a property that is being set, and warns of one that will have no effect. */
    static void check(String name, String value) {
        find(UNENFORCEABLE, name).ifPresent(consequence -> {
            throw VarveException.of(
                    TableProperties.INVALID,
                    TableProperties.subject(name) + " cannot be honoured: " + consequence + ".",
                    "Leave it out.");
        });
        warning(name, value).ifPresent(LOG::warn);
    }

    static Optional<String> warning(String name, String value) {
        String lower = name.strip().toLowerCase(Locale.ROOT);
        if (ProtectingProperties.check(name, value)
                || lower.equals(WRITE_AUDIT_PUBLISH)
                || !OTHER_FORMAT_NAMES.matcher(lower).matches()) {
            return Optional.empty();
        }
        return Optional.of(TableProperties.subject(name) + " is stored, but has no effect on a Varve table."
                + find(COUNTERPARTS, name).map(ours -> " Use '" + ours + "'.").orElse(""));
    }

    private static Optional<String> find(Map<String, String> byPrefix, String name) {
        String lower = name.strip().toLowerCase(Locale.ROOT);
        return byPrefix.entrySet().stream()
                .filter(entry -> lower.startsWith(entry.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }
}
