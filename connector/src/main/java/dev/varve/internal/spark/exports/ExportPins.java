package dev.varve.internal.spark.exports;

import dev.varve.VarveException;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.operations.PinExport;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.table.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.spark.sql.SparkSession;

/**
 * The pins of one export. A pin keeps expiry from deleting a Varve snapshot whose files the export may use. It is named
 * {@code <target>@<snapshot id>}. These names are also the table's only record of which exports it has.
 */
record ExportPins(SparkSession spark, TableState table, ExportTarget target) {
    private static final Pattern NAME = Pattern.compile("(.+)@\\d+", Pattern.DOTALL);

    /** Adds and releases pins in one commit. */
    record Change(ExportTarget target, List<PinExport> steps, boolean mayRecordExport) implements Operation {
        @Override
        public void applyTo(VersionBuilder next) {
            if (!mayRecordExport && !targets(next.head()).contains(target)) {
                throw VarveException.of(
                        "VARVE_NO_SUCH_EXPORT",
                        "The export " + target.name() + " was dropped while it was being refreshed.",
                        "Call export_iceberg if you want it back.");
            }
            steps.forEach(step -> step.applyTo(next));
        }
    }

    static List<ExportTarget> targets(TableVersion version) {
        return version.exports().keySet().stream()
                .map(NAME::matcher)
                .filter(Matcher::matches)
                .map(name -> new ExportTarget(name.group(1)))
                .distinct()
                .toList();
    }

    /**
     * Pins the snapshot being exported, unless it is already pinned. The same commit releases the pins on the snapshots
     * that {@code unused} accepts.
     *
     * @param mayRecordExport whether the pin may be the export's first
     */
    void pinSnapshot(LongPredicate unused, boolean mayRecordExport) {
        long id = table.snapshot().id();
        TableState latest = table.refreshed();
        if (!latest.version().exports().containsKey(name(id))) {
            List<PinExport> steps = new ArrayList<>(List.of(new PinExport(name(id), id)));
            steps.addAll(releases(latest, unused));
            Commits.commit(spark, latest, new Change(target, steps, mayRecordExport));
        }
    }

    /** The number of pins on snapshots that are newer than the given one. */
    long countNewerThan(long snapshotId) {
        return pinned(table).filter(id -> id > snapshotId).count();
    }

    /** Releases the pins on the snapshots that {@code unused} accepts, and returns how many there were. */
    int release(LongPredicate unused) {
        TableState latest = table.refreshed();
        List<PinExport> steps = releases(latest, unused);
        if (!steps.isEmpty()) {
            Commits.commit(spark, latest, new Change(target, steps, true));
        }
        return steps.size();
    }

    private List<PinExport> releases(TableState state, LongPredicate unused) {
        return pinned(state)
                .filter(unused)
                .mapToObj(id -> new PinExport(name(id), null))
                .toList();
    }

    private LongStream pinned(TableState state) {
        return state.version().exports().entrySet().stream()
                .filter(pin -> pin.getKey().equals(name(pin.getValue().id())))
                .mapToLong(pin -> pin.getValue().id());
    }

    private String name(long snapshotId) {
        return target.name() + "@" + snapshotId;
    }
}
