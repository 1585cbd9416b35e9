package dev.varve.internal.spark.write;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.CommitResult;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.conflicts.ConflictErrors;
import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.commit.operations.WithExtraReads;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.spark.catalyst.statements.RunningWrite;
import dev.varve.internal.spark.scan.ScanSpec;
import dev.varve.internal.spark.scan.SpecifiedScan;
import dev.varve.internal.spark.session.BackedByTable;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.write.Write;

/**
 * What a statement reads from the branch that it writes to, for example in a source, in a subquery, or in the anti-join
 * of an insert-only {@code MERGE}.
 *
 * <p>The scan that finds the target rows of a row-level statement is not included. It decides about each row
 * independently, so the statement has a separate read set for it.
 *
 * @param oldest the earliest version that the statement read. The commit checks for conflicts from this version on.
 */
public record TableReads(TableState target, Optional<ReadSet> read, TableVersion oldest) {
    static TableReads none(TableState target) {
        return new TableReads(target, Optional.empty(), target.version());
    }

    /**
     * Finds the scans in the plan that is executing the write. If Varve does not understand the plan, it assumes that
     * the statement has read the whole table.
     */
    public static TableReads of(SparkSession spark, TableState target, Write write) {
        Optional<List<Scan>> found = RunningWrite.otherScans(spark, write, table -> isSameTable(target, table));
        if (found.isEmpty() || !found.get().stream().allMatch(SpecifiedScan.class::isInstance)) {
            return everything(target);
        }
        List<ScanSpec> scans = found.get().stream()
                .map(scan -> ((SpecifiedScan) scan).spec())
                .filter(scan -> scan.table().followsSameBranch(target))
                .toList();
        return scans.isEmpty() ? none(target) : of(target, scans);
    }

    /** Commits an operation on the target, provided that no other commit has changed what was read. */
    public CommitResult commit(SparkSession spark, Operation operation, CommitContext context) {
        // The commit takes the constraints of its base for granted, but the rows were checked against the target's.
        if (oldest.definition().hasRuleMissingFrom(target.definition())) {
            throw ConflictErrors.because(target.store(), "another commit dropped a constraint or the unique key");
        }
        return Commits.commit(
                spark,
                target.at(oldest).with(target.schemaChange()),
                read.<Operation>map(set -> new WithExtraReads(set, operation)).orElse(operation),
                context);
    }

    private static TableReads of(TableState target, List<ScanSpec> scans) {
        Filter rows = Filter.or(scans.stream()
                .map(scan -> scan.table().schema().equals(target.schema()) ? scan.filter() : Filter.all())
                .toList());
        Set<Integer> columns = scans.stream()
                .flatMap(scan -> Stream.concat(
                        scan.columns().stream().map(Field::id), scan.table().columnsOf(scan.filter()).stream()))
                .collect(Collectors.toSet());
        TableVersion oldest = Stream.concat(Stream.of(target), scans.stream().map(ScanSpec::table))
                .map(TableState::version)
                .min(Comparator.comparingLong(TableVersion::version))
                .orElseThrow();
        return new TableReads(
                target,
                Optional.of(new ReadSet(FragmentPruner.of(target, rows), columns, columns, true, true)),
                oldest);
    }

    /**
     * Includes {@code _updated_at_version}, which every update raises. An update of any column then counts as a
     * conflict.
     */
    private static TableReads everything(TableState target) {
        Set<Integer> columns = Stream.concat(
                        target.schema().fields().stream(), Stream.of(MetadataField.UPDATED_AT_VERSION.field()))
                .map(Field::id)
                .collect(Collectors.toSet());
        return new TableReads(
                target, Optional.of(new ReadSet(ScanScope.ALL, columns, columns, true, true)), target.version());
    }

    private static boolean isSameTable(TableState target, Table other) {
        return other instanceof BackedByTable table
                && !table.state().pinned()
                && table.state().store().paths().equals(target.store().paths());
    }
}
