package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.spark.catalyst.ClusterBy;
import dev.varve.internal.spark.catalyst.Conversions;
import dev.varve.internal.spark.catalyst.SparkCaller;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.spark.session.PartitionTransforms;
import dev.varve.internal.table.TableState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;

/**
 * The partitioning and the sort order that a statement declares. Spark passes {@code CLUSTER BY} and {@code sortBy} as
 * partition transforms, but to Varve they are the property {@code sort-order}.
 */
record DeclaredLayout(List<PartitionTerm> partitioning, Map<String, String> properties) {
    static DeclaredLayout of(Transform[] transforms) {
        List<Transform> partitioning = new ArrayList<>();
        Map<String, String> properties = new HashMap<>();
        for (Transform transform : transforms) {
            List<Expression> arguments = List.of(transform.arguments());
            if (transform.name().equals("cluster_by")) {
                properties.put(TableProperties.SORT_ORDER, sortOrder(arguments));
            } else if (transform.name().equals("sorted_bucket")) {
                // The arguments are the bucketed columns, the number of buckets and then the sort columns.
                int bucket = 1
                        + (int) arguments.stream()
                                .takeWhile(NamedReference.class::isInstance)
                                .count();
                partitioning.add(
                        Expressions.apply("bucket", arguments.subList(0, bucket).toArray(Expression[]::new)));
                properties.put(TableProperties.SORT_ORDER, sortOrder(arguments.subList(bucket, arguments.size())));
                properties.put(TableProperties.SORTED_BUCKETS, "true");
            } else {
                partitioning.add(transform);
            }
        }
        return new DeclaredLayout(PartitionTransforms.terms(partitioning.toArray(Transform[]::new)), properties);
    }

    /** The value of {@code sort-order} that stands for these keys. */
    static String sortOrder(List<? extends Expression> keys) {
        return TableProperties.columnList(
                keys.stream().map(DeclaredLayout::column).toList());
    }

    /**
     * The transforms that Spark sees of a table. Before {@code saveAsTable} appends, it compares them with its own. It
     * is shown the sort order too, so that a job can repeat the call with which it created the table.
     */
    static Transform[] transforms(TableState table) {
        List<PartitionField> fields = table.structure().spec().fields();
        Transform[] transforms = fields.stream()
                .map(field -> PartitionTransforms.of(field, table.schema()))
                .toArray(Transform[]::new);
        List<Integer> order = table.structure().sortOrder().fields();
        int last = fields.size() - 1;
        boolean sortedBuckets = last >= 0
                && fields.get(last).kind() == PartitionField.Kind.BUCKET
                && Boolean.parseBoolean(table.version().properties().get(TableProperties.SORTED_BUCKETS));
        if (order.isEmpty() || !(fields.isEmpty() || sortedBuckets) || !SparkCaller.isComparingPartitioning()) {
            return transforms;
        }
        List<NamedReference> keys = order.stream()
                .map(id -> ColumnReferences.reference(table.schema().field(id).name()))
                .toList();
        if (fields.isEmpty()) {
            return ClusterBy.transforms(keys);
        }
        transforms[last] = Conversions.sortedBucket(
                fields.get(last).buckets(), Arrays.asList(transforms[last].references()), keys);
        return transforms;
    }

    /** Adds this layout's properties to others that the statement gives. */
    Map<String, String> and(Map<String, String> others) {
        return DeclaredProperties.merge(properties, others);
    }

    /** Fails unless the table already has this layout and these other properties. */
    void requireOf(TableState table, Map<String, String> others) {
        DeclaredProperties.requireSame(table, and(others), partitioning);
    }

    private static String column(Expression key) {
        if (key instanceof NamedReference column && column.fieldNames().length == 1) {
            return column.fieldNames()[0];
        }
        throw VarveException.of(
                "VARVE_UNSUPPORTED_PARTITIONING",
                "Cannot sort or cluster by " + key.describe() + ": it is not a top-level column.",
                "Store the value in a column of its own, and name that column.");
    }
}
