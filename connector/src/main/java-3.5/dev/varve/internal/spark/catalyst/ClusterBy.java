package dev.varve.internal.spark.catalyst;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;

/** Spark 3.5 has no {@code CLUSTER BY} for tables. */
public final class ClusterBy {
    private ClusterBy() {}

    public static Optional<List<NamedReference>> columns(TableChange change) {
        return Optional.empty();
    }

    public static Transform[] transforms(List<NamedReference> columns) {
        return new Transform[0];
    }
}
