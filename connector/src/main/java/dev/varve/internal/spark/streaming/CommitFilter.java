package dev.varve.internal.spark.streaming;

import dev.varve.VarveException;
import dev.varve.internal.config.Options;
import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.spark.predicates.TranslatedPredicate;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/**
 * The conditions by which a query on the change feed selects commits.
 *
 * @param filter the conditions on {@code _commit_version} and {@code _commit_timestamp} that Varve can translate
 * @param hasLowerBound whether the conditions may set a first commit. An untranslated condition on those columns is
 *     assumed to set one.
 */
record CommitFilter(Filter filter, boolean hasLowerBound) {
    static final CommitFilter ALL = new CommitFilter(Filter.all(), false);

    private static final List<Field> COLUMNS = List.of(ChangeColumns.VERSION, ChangeColumns.TIME);

    static CommitFilter of(List<Predicate> predicates, Schema schema, TimeColumns times) {
        List<Filter> parts = new ArrayList<>();
        boolean untranslated = false;
        for (Predicate predicate : predicates) {
            TranslatedPredicate translated = TranslatedPredicate.of(List.of(predicate), schema, times);
            parts.add(translated.filter());
            untranslated |= !translated.exact() && testsCommits(predicate, schema);
        }
        Filter filter = Filter.and(parts)
                .map(leaf -> COLUMNS.stream().anyMatch(column -> column.id() == leaf.fieldId()) ? leaf : Filter.all());
        return new CommitFilter(
                filter,
                untranslated
                        || BoundsEvaluator.residual(filter, field -> ValueBounds.exactly(Value.of(Long.MIN_VALUE)))
                                .isNone());
    }

    /**
     * The versions to read. If the query has no lower bound, versions that can no longer be read are left out. If it
     * has one, they are included, so that the read fails instead of silently missing their changes.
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
        // Finding a version's changes requires the version before it, so the changes of the floor are unreadable.
        long floor = table.history().floor();
        long oldest = Math.max(floor == 0 ? 0 : floor + 1, table.version().generation());
        ValueBounds unreadableTimes = oldest == 0
                ? ValueBounds.unknown()
                : new ValueBounds(
                        null, Value.of(table.history().read(oldest - 1).committedAt()), false, true);
        List<Long> wanted = LongStream.rangeClosed(first, last)
                .filter(version -> mayMatch(version, version < oldest ? unreadableTimes : ValueBounds.unknown()))
                .boxed()
                .toList();
        List<Long> readable =
                wanted.stream().filter(version -> version >= oldest).toList();
        return starting.isPresent() || hasLowerBound || readable.isEmpty() ? wanted : readable;
    }

    private boolean mayMatch(long version, ValueBounds time) {
        return !BoundsEvaluator.residual(
                        filter,
                        field -> field == ChangeColumns.VERSION.id() ? ValueBounds.exactly(Value.of(version)) : time)
                .isNone();
    }

    private static boolean testsCommits(Predicate predicate, Schema schema) {
        return Arrays.stream(predicate.references())
                .flatMap(reference -> TranslatedPredicate.field(reference, schema).stream())
                .anyMatch(COLUMNS::contains);
    }
}
