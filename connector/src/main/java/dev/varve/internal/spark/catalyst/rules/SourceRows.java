package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.ValueCover;
import dev.varve.internal.spark.catalyst.JavaSerialized;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.RunningStatement;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import java.io.Serializable;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import scala.Option;

/**
 * The rows of a statement's source, computed once and kept on the executors until the statement ends. If an executor is
 * lost, the statement fails. It never computes the rows again, because they might differ.
 *
 * @param plan reads the kept rows
 */
record SourceRows(LogicalPlan plan, Summary summary) {
    /** More values than this are summarised by ranges. */
    private static final int MAX_LISTED_VALUES = 1000;

    /**
     * What is known of some rows.
     *
     * @param covers the values of each expression that was asked for
     * @param failed the expressions that raised an error. The join may never evaluate them on those rows.
     */
    record Summary(long rows, long bytes, List<ValueCover> covers, BitSet failed) implements Serializable {
        static Summary empty(int expressions) {
            return new Summary(
                    0,
                    0,
                    Stream.generate(() -> new ValueCover(MAX_LISTED_VALUES))
                            .limit(expressions)
                            .toList(),
                    new BitSet());
        }

        Summary plus(Summary other) {
            IntStream.range(0, covers.size()).forEach(i -> covers.get(i).addAll(other.covers.get(i)));
            failed.or(other.failed);
            return new Summary(rows + other.rows, bytes + other.bytes, covers, failed);
        }
    }

    /** Whether a plan refers to nothing outside itself. */
    static boolean canRunAlone(LogicalPlan source) {
        return !source.isStreaming() && Plans.withSubqueries(source).noneMatch(CTERelationRef.class::isInstance);
    }

    /** Runs the source, which is part of this thread's statement, and summarises the values of some expressions over its rows. */
    static SourceRows run(SparkSession spark, LogicalPlan source, List<Expression> values) {
        RunningStatement statement = RunningStatement.of(spark).orElseThrow();
        source.setAnalyzed();
        QueryExecution execution = spark.sessionState().executePlan(source, CommandExecutionMode.ALL());
        List<Attribute> columns = ScalaCollections.list(source.output());
        return SQLExecution.withNewExecutionId(execution, Option.apply("source of a MERGE"), () -> {
            RunningStatement.runsAhead(execution);
            JavaRDD<InternalRow> rows = execution.toRdd().toJavaRDD().mapPartitions(given -> {
                UnsafeProjection pack =
                        UnsafeProjection.create(ScalaCollections.<Expression>of(columns), ScalaCollections.of(columns));
                return IteratorUtils.transformedIterator(
                        given, row -> (InternalRow) pack.apply(row).copy());
            });
            rows.rdd().localCheckpoint();
            statement.whenEnded(() -> rows.unpersist(false));
            Summary summary = rows
                    .mapPartitions(part -> List.of(new JavaSerialized<>(summarise(part, values, columns)))
                            .iterator())
                    .collect()
                    .stream()
                    .map(JavaSerialized::get)
                    .reduce(Summary.empty(values.size()), Summary::plus);
            return new SourceRows(Plans.ofRows(spark, source, rows.rdd(), summary.rows(), summary.bytes()), summary);
        });
    }

    /** The values of the expression with this index. Empty if they are not known. */
    Optional<ValueCover> cover(int index) {
        return summary.failed().get(index)
                ? Optional.empty()
                : Optional.of(summary.covers().get(index));
    }

    private static Summary summarise(Iterator<InternalRow> rows, List<Expression> values, List<Attribute> columns) {
        List<Expression> bound =
                values.stream().map(value -> Plans.bind(value, columns)).toList();
        Summary summary = Summary.empty(values.size());
        long count = 0;
        long bytes = 0;
        for (; rows.hasNext(); count++) {
            UnsafeRow row = (UnsafeRow) rows.next();
            bytes += row.getSizeInBytes();
            for (int i = summary.failed.nextClearBit(0); i < bound.size(); i = summary.failed.nextClearBit(i + 1)) {
                try {
                    summary.covers.get(i).add(SparkValues.of(bound.get(i).eval(row)));
                } catch (Exception e) {
                    summary.failed.set(i);
                }
            }
        }
        return new Summary(count, bytes, summary.covers, summary.failed);
    }
}
