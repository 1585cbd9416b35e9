package dev.varve.internal.spark.changes;

import dev.varve.VarveException;
import dev.varve.internal.commit.define.Options;
import dev.varve.internal.format.Field;
import dev.varve.internal.format.Schema;
import dev.varve.internal.format.TimeColumns;
import dev.varve.internal.format.Value;
import dev.varve.internal.plan.Bounds;
import dev.varve.internal.plan.Filter;
import dev.varve.internal.plan.Verdicts;
import dev.varve.internal.spark.interop.TableState;
import dev.varve.internal.spark.interop.Translation;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/**
 * What a query on the change feed says about the commits that it wants.
 *
 * @param filter its conditions on {@code _commit_version} and {@code _commit_timestamp}, as far as they are understood
 * @param hasLowerBound whether it may say where to start. A condition that is not understood counts as saying so.
 */
record CommitFilter(Filter filter, boolean hasLowerBound) {
    static final CommitFilter ALL = new CommitFilter(Filter.all(), false);

    private static final List<Field> COLUMNS = List.of(ChangeColumns.VERSION, ChangeColumns.TIME);

    static CommitFilter of(List<Predicate> predicates, Schema schema, TimeColumns times) {
        Filter filter = Translation.of(predicates, schema, times)
                .filter()
                .map(leaf -> COLUMNS.stream().anyMatch(column -> column.id() == leaf.fieldId()) ? leaf : Filter.all());
        boolean unclear = predicates.stream()
                .anyMatch(predicate -> testsCommits(predicate, schema)
                        && !Translation.of(List.of(predicate), schema, times).exact());
        return new CommitFilter(
                filter,
                unclear
                        || Verdicts.residual(filter, field -> Bounds.exactly(Value.of(Long.MIN_VALUE)))
                                .isNone());
    }

    /**
     * The versions to read. Without a lower bound, those that can no longer be read are left out. With one they stay in,
     * so that the read fails and does not miss their changes.
     */
    List<Long> versions(TableState table, Options options) {
        long newest = table.version().version();
        OptionalLong starting = options.number("startingVersion");
        long first = starting.orElse(0);
        long last = Math.min(options.number("endingVersion").orElse(newest), newest);
        if (first < 0 || first > last + 1) {
            throw VarveException.of(
                    "VARVE_NO_SUCH_VERSION",
                    "Cannot read the changes of " + table.name() + " from version " + first + " to " + last + ".",
                    "Give a startingVersion from 0 to " + newest + ", and no later than the endingVersion.");
        }
        // A version's changes need the version before it too.
        long floor = table.store().floor();
        long oldest = Math.max(floor == 0 ? 0 : floor + 1, table.version().generation());
        Bounds unreadableTimes = oldest == 0
                ? Bounds.unknown()
                : new Bounds(null, Value.of(table.store().read(oldest - 1).committedAt()), false, true);
        List<Long> wanted = LongStream.rangeClosed(first, last)
                .filter(version -> mayMatch(version, version < oldest ? unreadableTimes : Bounds.unknown()))
                .boxed()
                .toList();
        List<Long> readable =
                wanted.stream().filter(version -> version >= oldest).toList();
        return starting.isPresent() || hasLowerBound || readable.isEmpty() ? wanted : readable;
    }

    private boolean mayMatch(long version, Bounds time) {
        return !Verdicts.residual(
                        filter, field -> field == ChangeColumns.VERSION.id() ? Bounds.exactly(Value.of(version)) : time)
                .isNone();
    }

    private static boolean testsCommits(Predicate predicate, Schema schema) {
        return Arrays.stream(predicate.references())
                .flatMap(reference -> Translation.field(reference, schema).stream())
                .anyMatch(COLUMNS::contains);
    }
}
