package dev.varve.internal.spark.streaming;

import dev.varve.internal.config.Options;
import dev.varve.internal.data.fragments.StructPruning;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructType;

/** Collects the columns and the conditions on commits that Spark pushes down to the change feed. */
final class ChangesScanBuilder implements SupportsPushDownV2Filters, SupportsPushDownRequiredColumns {
    private final SparkSession spark;
    private final TableState table;
    private final Options options;
    private final Schema schema;
    private List<Field> columns;
    private CommitFilter commits = CommitFilter.ALL;

    ChangesScanBuilder(SparkSession spark, TableState table, Options options) {
        this.spark = spark;
        this.table = table;
        this.options = options;
        schema = ChangeColumns.schema(table);
        columns = schema.fields();
    }

    @Override
    public Predicate[] pushPredicates(Predicate[] predicates) {
        commits = CommitFilter.of(List.of(predicates), schema, table.structure().timeColumns());
        return predicates;
    }

    @Override
    public Predicate[] pushedPredicates() {
        return new Predicate[0];
    }

    @Override
    public void pruneColumns(StructType requested) {
        columns = StructPruning.requested(schema, requested);
    }

    @Override
    public Scan build() {
        return new ChangesScan(spark, table, options, columns, commits);
    }
}
