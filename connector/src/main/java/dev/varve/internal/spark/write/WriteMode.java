package dev.varve.internal.spark.write;

import dev.varve.internal.commit.Append;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.Overwrite;
import dev.varve.internal.commit.define.TableSpace;
import dev.varve.internal.format.NewFragment;
import dev.varve.internal.format.PartitionSpec;
import dev.varve.internal.format.Placement;
import dev.varve.internal.format.Scope;
import dev.varve.internal.format.Value;
import dev.varve.internal.plan.Filter;
import dev.varve.internal.plan.Pruner;
import dev.varve.internal.spark.interop.TableState;
import dev.varve.internal.spark.interop.Translation;
import dev.varve.internal.spark.interop.Windows;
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
    /** The commit that adds these fragments to the table as {@code table} has it. */
    Operation operation(
            SparkSession spark,
            TableState table,
            List<NewFragment> added,
            @Nullable String sourceDataHash,
            Outputs outputs);

    /** What each new row must pass, if anything. */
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
                Outputs outputs) {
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
                Outputs outputs) {
            Pruner scope = table.pruner(filter);
            Removal removal = Removal.find(spark, table, scope, filter, null, fragment -> true, outputs);
            return new Overwrite(
                    added,
                    removal.whole(),
                    removal.partial(),
                    List.of(),
                    sourceDataHash,
                    scope,
                    table.columnsOf(filter));
        }
    }

    /** Replaces the rows that pass a SQL condition, with rows that must pass it too. */
    record Where(String text, SqlCondition condition) implements WriteMode {
        @Override
        public Operation operation(
                SparkSession spark,
                TableState table,
                List<NewFragment> added,
                @Nullable String sourceDataHash,
                Outputs outputs) {
            Translation known = translation(table);
            Pruner scope = table.pruner(known.filter());
            Removal removal = Removal.find(
                    spark,
                    table,
                    scope,
                    known.filter(),
                    known.exact() ? null : condition,
                    fragment -> known.exact(),
                    outputs);
            return new Overwrite(
                    added, removal.whole(), removal.partial(), List.of(), sourceDataHash, scope, condition.columns());
        }

        @Override
        public Optional<RowGuard> guard(TableState table) {
            return Optional.of(new RowGuard(condition, "VARVE_ROW_OUTSIDE_OVERWRITE", "replaceWhere '" + text + "'"));
        }

        private Translation translation(TableState table) {
            return Translation.ofCatalyst(
                    List.of(condition.expression()),
                    table.schema(),
                    table.layout().timeColumns());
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
                Outputs outputs) {
            PartitionSpec spec = table.layout().spec();
            InPartitions written = new InPartitions(
                    spec,
                    added.stream()
                            .map(fragment -> fragment.placement().partition())
                            .distinct()
                            .toList());
            Filter filter = written.filter(table.schema());
            Scope scope = new PartitionScope(table.pruner(filter), spec.id(), written.asSet());
            Removal removal = Removal.find(
                    spark,
                    table,
                    scope,
                    filter,
                    written,
                    fragment -> fragment.placement().specId() == spec.id(),
                    outputs);
            return new Overwrite(
                    added, removal.whole(), removal.partial(), List.of(), sourceDataHash, scope, written.columns());
        }
    }

    /**
     * Replaces a run of partitions, and records those that get no row as computed and empty.
     *
     * @param ownHashes source hashes that differ from partition to partition
     */
    record InWindow(dev.varve.partitioning.Window window, Map<PartitionKey, String> ownHashes) implements WriteMode {
        @Override
        public Operation operation(
                SparkSession spark,
                TableState table,
                List<NewFragment> added,
                @Nullable String sourceDataHash,
                Outputs outputs) {
            Filter filter = Windows.filter(table, window);
            Scope scope = Windows.scope(table, window);
            TableSpace space = Windows.space(table);
            Removal removal = Removal.find(spark, table, scope, filter, null, fragment -> true, outputs);
            return new Overwrite(
                    added,
                    removal.whole(),
                    removal.partial(),
                    emptyAfter(table, added),
                    (Placement partition) -> space.valueIn(table.layout(), partition)
                            .flatMap(space::key)
                            .map(ownHashes::get)
                            .or(() -> Optional.ofNullable(sourceDataHash)),
                    scope,
                    table.columnsOf(filter));
        }

        @Override
        public Optional<RowGuard> guard(TableState table) {
            TableSpace space = Windows.space(table);
            RowCondition inside = new InPartitions(
                    new PartitionSpec(0, List.of(space.field())),
                    window.keys().stream().map(key -> List.of(space.value(key))).toList());
            return Optional.of(new RowGuard(inside, "VARVE_ROW_OUTSIDE_WINDOW", "the window " + window));
        }

        /** Whether every partition was computed from a source with this hash. */
        boolean isFresh(TableState table, String sourceDataHash) {
            WindowContents contents = WindowContents.of(table, window);
            return window.keys().stream().allMatch(key -> contents.carries(key, sourceDataHash));
        }

        /** The partitions that none of these fragments lies in. Any other field of the spec is NULL in them. */
        private List<Placement> emptyAfter(TableState table, List<NewFragment> added) {
            TableSpace space = Windows.space(table);
            PartitionSpec spec = table.layout().spec();
            Set<Value> filled = added.stream()
                    .flatMap(fragment -> space.valueIn(table.layout(), fragment.placement()).stream())
                    .collect(Collectors.toSet());
            return window.keys().stream()
                    .map(space::value)
                    .filter(value -> !filled.contains(value))
                    .map(value -> new Placement(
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
