package dev.varve.internal.spark.exports;

import dev.varve.internal.commit.operations.PinExport;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;

/**
 * The pins of one export. A pin keeps expiry from deleting a Varve snapshot whose files the export may use. It is named
 * {@code <target>@<snapshot id>}. These names are also the table's only record of which exports it has.
 */
record ExportPins(SparkSession spark, TableState table, ExportTarget target) {
    private static final Pattern NAME = Pattern.compile("(.+)@\\d+", Pattern.DOTALL);

    static List<ExportTarget> targets(TableVersion version) {
        return version.exports().keySet().stream()
                .map(NAME::matcher)
                .filter(Matcher::matches)
                .map(name -> new ExportTarget(name.group(1)))
                .distinct()
                .toList();
    }

    /** Pins the snapshot being exported, unless it is already pinned. */
    void pinSnapshot() {
        long id = table.snapshot().id();
        TableState latest = table.refreshed();
        if (!latest.version().exports().containsKey(name(id))) {
            Commits.commit(spark, latest, new PinExport(name(id), id));
        }
    }

    /** Releases the pins on the snapshots that {@code unused} accepts, and returns how many there were. */
    int release(LongPredicate unused) {
        TableState latest = table.refreshed();
        List<String> names = latest.version().exports().entrySet().stream()
                .filter(pin -> pin.getKey().equals(name(pin.getValue().id()))
                        && unused.test(pin.getValue().id()))
                .map(Map.Entry::getKey)
                .toList();
        names.forEach(name -> Commits.commit(spark, latest, new PinExport(name, null)));
        return names.size();
    }

    private String name(long snapshotId) {
        return target.name() + "@" + snapshotId;
    }
}
