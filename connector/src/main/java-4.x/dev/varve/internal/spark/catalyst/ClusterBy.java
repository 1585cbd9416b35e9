package dev.varve.internal.spark.catalyst;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.ClusterByTransform;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;

/** The classes in which Spark 4 passes {@code CLUSTER BY}. */
public final class ClusterBy {
    private ClusterBy() {}

    /** The columns of an {@code ALTER TABLE ... CLUSTER BY}; empty for any other change. */
    public static Optional<List<NamedReference>> columns(TableChange change) {
        return change instanceof TableChange.ClusterBy cluster
                ? Optional.of(List.of(cluster.clusteringColumns()))
                : Optional.empty();
    }

    /** The partitioning of a table that is clustered by these columns. */
    public static Transform[] transforms(List<NamedReference> columns) {
        return new Transform[] {new ClusterByTransform(ScalaCollections.of(columns))};
    }
}
