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
 * A session's settings for dates and timestamps in Parquet, which matter where a file does not state its calendar.
 *
 * @param impalaZone the zone to shift INT96 timestamps by, if parquet-java did not write them
 */
public record CalendarSettings(
        String datetimeMode, String int96Mode, @Nullable String impalaZone) implements Serializable {

    /** In place of a zone: the calendar is unknown, so decoding must fail on a value for which that matters. */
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

    /** What Spark would do to the times of a file. */
    public Rebase rebase(FileMetaData file) {
        Map<String, String> notes = file.getKeyValueMetaData();
        return new Rebase(
                zone(DataSourceUtils.datetimeRebaseSpec(notes::get, datetimeMode)),
                zone(DataSourceUtils.int96RebaseSpec(notes::get, int96Mode)),
                String.valueOf(file.getCreatedBy()).startsWith("parquet-mr") ? null : impalaZone);
    }

    /** What remains of a rebase once a file is known to hold no value for which an unknown calendar matters. */
    public static Rebase settled(Rebase rebase) {
        return new Rebase(
                UNKNOWN.equals(rebase.datetimes()) ? null : rebase.datetimes(),
                UNKNOWN.equals(rebase.int96()) ? null : rebase.int96(),
                rebase.int96Shift());
    }

    /** Whether a value of a type is a date or an instant so early that the two calendars may differ on it. */
    public static boolean isAncient(Type type, long stored) {
        return type.kind() == Type.Kind.DATE
                ? stored < RebaseDateTime.lastSwitchJulianDay()
                : type.kind() == Type.Kind.TIMESTAMP && stored < RebaseDateTime.lastSwitchJulianTs();
    }

    /** Spark's name for what one member of a {@link Rebase} asks for. */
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
