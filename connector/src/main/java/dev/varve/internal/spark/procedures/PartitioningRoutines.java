package dev.varve.internal.spark.procedures;

import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.spark.catalog.TableChanges;
import dev.varve.internal.spark.session.PartitionTransforms;
import dev.varve.internal.spark.systemtables.ComputedRows;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;

/** The procedure that changes a table's partitioning. */
final class PartitioningRoutines {

    static final List<Routine> ALL = List.of(new Routine(
            "set_partitioning",
            "Partitions future writes another way; existing fragments stay valid",
            List.of(Parameter.TABLE, Parameter.text("partitioning").mandatory()),
            "spec_id INT, partitioning STRING",
            PartitioningRoutines::setPartitioning));

    private PartitioningRoutines() {}

    private static List<Row> setPartitioning(Invocation call) {
        List<PartitionTerm> terms =
                PartitionTransforms.parseAll(call.text("partitioning").orElseThrow());
        TableState changed = TableChanges.edit(call.spark(), call.table(), editor -> editor.setPartitioning(terms));
        return List.of(ComputedRows.row(
                changed.structure().defaultSpecId(),
                terms.stream().map(PartitionTerm::toString).collect(Collectors.joining(", "))));
    }
}
