package dev.varve.internal.spark.catalyst;

import dev.varve.internal.metadata.ImportMapping.Rebase;
import dev.varve.internal.types.Type;
import java.io.Serializable;
import java.util.Locale;
import java.util.Map;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * A session's settings for reading dates and timestamps from a Parquet file that does not state its calendar.
 *
 * @param impalaZone the zone by which to shift INT96 timestamps that parquet-java did not write
 */
public record CalendarSettings(
        String datetimeMode, String int96Mode, @Nullable String impalaZone) implements Serializable {

    /**
     * Used in place of a zone when the calendar is unknown. Decoding then fails on a value that depends on the
     * calendar.
     */
    private static final String UNKNOWN = "unknown";

    public static CalendarSettings of(SparkSession spark) {
        SQLConf conf = spark.sessionState().conf();
        return new CalendarSettings(
                spark.conf().get("spark.sql.parquet.datetimeRebaseModeInRead").toUpperCase(Locale.ROOT),
                spark.conf().get("spark.sql.parquet.int96RebaseModeInRead").toUpperCase(Locale.ROOT),
                conf.isParquetINT96TimestampConversion()
                        ? DateTimeUtils.getZoneId(conf.sessionLocalTimeZone()).getId()
                        : null);
    }

    /** Returns the adjustments that Spark would make to the dates and timestamps of this file. */
    public Rebase rebase(FileMetaData file) {
        Map<String, String> fileMetadata = file.getKeyValueMetaData();
        return new Rebase(
                zone(DataSourceUtils.datetimeRebaseSpec(fileMetadata::get, datetimeMode)),
                zone(DataSourceUtils.int96RebaseSpec(fileMetadata::get, int96Mode)),
                String.valueOf(file.getCreatedBy()).startsWith("parquet-mr") ? null : impalaZone);
    }

    /** Removes the check for an unknown calendar. Use it once the file is known to hold no value that depends on it. */
    public static Rebase settled(Rebase rebase) {
        return new Rebase(
                UNKNOWN.equals(rebase.datetimes()) ? null : rebase.datetimes(),
                UNKNOWN.equals(rebase.int96()) ? null : rebase.int96(),
                rebase.int96Shift());
    }

    /** Whether the value is a date or timestamp so early that the Julian and Gregorian calendars may disagree on it. */
    public static boolean isAncient(Type type, long stored) {
        return type.kind() == Type.Kind.DATE
                ? stored < RebaseDateTime.lastSwitchJulianDay()
                : type.kind() == Type.Kind.TIMESTAMP && stored < RebaseDateTime.lastSwitchJulianTs();
    }

    /** Returns the name of Spark's rebase mode for one of the zones in a {@link Rebase}. */
    static String mode(@Nullable String zone) {
        return zone == null ? "CORRECTED" : zone.equals(UNKNOWN) ? "EXCEPTION" : "LEGACY";
    }

    private static @Nullable String zone(RebaseDateTime.RebaseSpec spec) {
        return switch (spec.mode().toString()) {
            case "LEGACY" -> spec.timeZone();
            case "EXCEPTION" -> UNKNOWN;
            default -> null;
        };
    }
}
