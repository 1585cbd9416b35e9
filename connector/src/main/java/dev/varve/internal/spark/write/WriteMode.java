package dev.varve.internal.spark.write;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.Overwrite;
import dev.varve.internal.data.RowCondition;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.spark.catalyst.statements.SqlCondition;
import dev.varve.internal.spark.predicates.TranslatedPredicate;
import dev.varve.internal.spark.session.WindowFilters;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TablePartitionSpace;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Value;
import dev.varve.partitioning.PartitionKey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** What a write does to the rows that are already there. */
public sealed interface WriteMode {
    /**
     * Returns the operation that adds these fragments to this state of the table, and removes the rows that they
     * replace.
     */
    Operation operation(
            SparkSession spark,
            TableState table,
            List<NewFragment> added,
            @Nullable String sourceDataHash,
            StartedFiles outputs);

    /** The condition that each new row must pass, if there is one. */
    default Optional<RowGuard> guard(TableState table) {
        return Optional.empty();
    }

    /** Adds rows. */
    record Appending() implements WriteMode {
        @Override
        public Operation operation(
                SparkSession spark,
                TableState table,
                List<NewFragment> added,
                @Nullable String sourceDataHash,
                StartedFiles outputs) {
            return new Append(added);
        }
    }

    /** Replaces the rows that pass a filter. */
    record Matching(Filter filter) implements WriteMode {
        @Override
        public Operation operation(
                SparkSession spark,
                TableState table,
                List<NewFragment> added,
                @Nullable String sourceDataHash,
                StartedFiles outputs) {
            FragmentPruner scope = FragmentPruner.of(table, filter);
            RemovedRows removal = RemovedRows.find(spark, table, new RemovedRows.Criteria(scope, filter), outputs);
            return new Overwrite(
                    added,
                    removal.whole(),
                    removal.partial(),
                    List.of(),
                    Overwrite.sameHash(sourceDataHash),
                    new Overwrite.Condition(scope, table.columnsOf(filter)));
        }
    }

    /** Replaces the rows that pass a SQL condition. The new rows must pass it too. */
    record Where(String text, SqlCondition condition) implements WriteMode {
        @Override
        public Operation operation(
                SparkSession spark,
                TableState table,
                List<NewFragment> added,
                @Nullable String sourceDataHash,
                StartedFiles outputs) {
            TranslatedPredicate known = condition.translate(table);
            FragmentPruner scope = FragmentPruner.of(table, known.filter());
            RemovedRows removal = RemovedRows.find(
                    spark,
                    table,
                    new RemovedRows.Criteria(
                            scope, known.filter(), known.exact() ? null : condition, fragment -> known.exact()),
                    outputs);
            return new Overwrite(
                    added,
                    removal.whole(),
                    removal.partial(),
                    List.of(),
                    Overwrite.sameHash(sourceDataHash),
                    new Overwrite.Condition(scope, condition.columns()));
        }

        @Override
        public Optional<RowGuard> guard(TableState table) {
            return Optional.of(
                    RowGuard.inside(condition, "VARVE_ROW_OUTSIDE_OVERWRITE", "replaceWhere '" + text + "'"));
        }
    }

    /** Replaces the partitions that get a new row. */
    record Dynamic() implements WriteMode {
        @Override
        public Operation operation(
                SparkSession spark,
                TableState table,
                List<NewFragment> added,
                @Nullable String sourceDataHash,
                StartedFiles outputs) {
            PartitionSpec spec = table.structure().spec();
            InPartitions written = new InPartitions(
                    spec,
                    added.stream()
                            .map(fragment -> fragment.placement().partition())
                            .distinct()
                            .toList());
            RemovedRows.Criteria criteria = written.criteria(table);
            RemovedRows removal = RemovedRows.find(spark, table, criteria, outputs);
            return new Overwrite(
                    added,
                    removal.whole(),
                    removal.partial(),
                    List.of(),
                    Overwrite.sameHash(sourceDataHash),
                    new Overwrite.Condition(criteria.scope(), written.columns()));
        }
    }

    /**
     * Replaces the partitions of a window. A partition that gets no rows is recorded as computed and empty.
     *
     * @param partitionHashes the source hash of each partition, where the partitions have different hashes
     */
    record InWindow(dev.varve.partitioning.Window window, Map<PartitionKey, String> partitionHashes)
            implements WriteMode {
        @Override
        public Operation operation(
                SparkSession spark,
                TableState table,
                List<NewFragment> added,
                @Nullable String sourceDataHash,
                StartedFiles outputs) {
            Filter filter = WindowFilters.filter(table, window);
            ScanScope scope = WindowFilters.scope(table, window);
            TablePartitionSpace space = WindowFilters.space(table);
            RemovedRows removal = RemovedRows.find(spark, table, new RemovedRows.Criteria(scope, filter), outputs);
            return new Overwrite(
                    added,
                    removal.whole(),
                    removal.partial(),
                    emptyPartitions(table, added),
                    (FragmentPlacement partition) -> space.valueIn(table.structure(), partition)
                            .flatMap(space::key)
                            .map(partitionHashes::get)
                            .or(() -> Optional.ofNullable(sourceDataHash)),
                    new Overwrite.Condition(scope, table.columnsOf(filter)));
        }

        @Override
        public Optional<RowGuard> guard(TableState table) {
            TablePartitionSpace space = WindowFilters.space(table);
            RowCondition inside = new InPartitions(
                    new PartitionSpec(0, List.of(space.field())),
                    window.keys().stream().map(key -> List.of(space.value(key))).toList());
            return Optional.of(RowGuard.inside(inside, "VARVE_ROW_OUTSIDE_WINDOW", "the window " + window));
        }

        /** Whether every partition was computed from a source with this hash. */
        boolean isFresh(TableState table, String sourceDataHash) {
            WindowContents contents = WindowContents.of(table, window);
            return window.keys().stream().allMatch(key -> contents.hasSourceHash(key, sourceDataHash));
        }

        /**
         * The window's partitions that get none of these fragments. The other fields of the spec are NULL in the
         * result.
         */
        private List<FragmentPlacement> emptyPartitions(TableState table, List<NewFragment> added) {
            TablePartitionSpace space = WindowFilters.space(table);
            PartitionSpec spec = table.structure().spec();
            Set<Value> filled = added.stream()
                    .flatMap(fragment -> space.valueIn(table.structure(), fragment.placement()).stream())
                    .collect(Collectors.toSet());
            return window.keys().stream()
                    .map(space::value)
                    .filter(value -> !filled.contains(value))
                    .map(value -> new FragmentPlacement(
                            spec.id(),
                            spec.fields().stream()
                                    .map(field -> field.equals(space.field()) ? value : Value.ofNull())
                                    .toList(),
                            null,
                            null))
                    .toList();
        }
    }
}
