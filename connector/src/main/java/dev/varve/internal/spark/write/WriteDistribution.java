package dev.varve.internal.spark.write;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.data.keys.KeyColumns;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.spark.session.PartitionTransforms;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.distributions.UnspecifiedDistribution;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.SortOrder;

/**
 * The distribution and order that a write asks of Spark, so that each partition goes to few tasks and arrives sorted.
 */
public final class WriteDistribution {
    /** Rows take about this many times more bytes in a shuffle than in Parquet. */
    private static final int SHUFFLE_EXPANSION = 2;

    private WriteDistribution() {}

    public static List<Expression> partitions(TableStructure structure) {
        return structure.spec().fields().stream()
                .<Expression>map(field -> PartitionTransforms.of(field, structure.schema()))
                .toList();
    }

    public static Distribution by(List<Expression> keys) {
        return keys.isEmpty() ? Distributions.unspecified() : Distributions.clustered(keys.toArray(Expression[]::new));
    }

    /**
     * The size towards which Spark splits large partitions and combines small ones. It must be 0 if there is no
     * shuffle.
     */
    public static long taskBytes(Distribution distribution, TableSettings settings) {
        return distribution instanceof UnspecifiedDistribution ? 0 : SHUFFLE_EXPANSION * settings.targetFragmentSize();
    }

    /**
     * Orders by the partition fields and then the sort columns. A time transform of the first sort column is left out:
     * sorting by a time also sorts by its day, and this saves a function call in every comparison.
     */
    static SortOrder[] order(WriteContext context) {
        TableStructure structure = context.structure();
        List<Integer> sortColumns = sortColumns(context);
        Stream<Expression> partitions = structure.spec().fields().stream()
                .filter(field ->
                        field.kind() == PartitionField.Kind.BUCKET || sortColumns.indexOf(field.sourceId()) != 0)
                .map(field -> PartitionTransforms.of(field, structure.schema()));
        return Stream.concat(
                        partitions,
                        sortColumns.stream()
                                .map(id -> ColumnReferences.reference(
                                        structure.schema().field(id).name())))
                .map(ColumnReferences::ascending)
                .toArray(SortOrder[]::new);
    }

    /** The table's sort order, followed by the rest of its unique key. */
    static List<Integer> sortColumns(WriteContext context) {
        return KeyColumns.of(context)
                .map(KeyColumns::writeOrder)
                .orElse(context.structure().sortOrder().fields());
    }
}
