package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;

/** What the tests of streams share. */
abstract class StreamTest extends LakeTest {
    /** The rows of each batch of the last call of {@link #drain}. */
    final List<List<String>> batches = new CopyOnWriteArrayList<>();

    DataStreamReader stream() {
        return spark.readStream().format("varve");
    }

    DataStreamWriter<Row> once(Dataset<Row> rows, String checkpoint) {
        return rows.writeStream()
                .trigger(Trigger.AvailableNow())
                .option("checkpointLocation", folder("_" + checkpoint).toString());
    }

    /** The rows that a stream has not delivered yet. */
    List<String> drain(Dataset<Row> rows, String checkpoint) throws Exception {
        batches.clear();
        once(rows, checkpoint)
                .foreachBatch((VoidFunction2<Dataset<Row>, Long>) (batch, id) -> batches.add(rows(batch)))
                .start()
                .awaitTermination();
        return delivered();
    }

    /** The rows of a stream's next few batches. It then fails, leaving a batch that is planned and not committed. */
    List<String> interrupt(Dataset<Row> rows, String checkpoint, int afterBatches) {
        batches.clear();
        VoidFunction2<Dataset<Row>, Long> sink = (batch, id) -> {
            if (batches.size() == afterBatches) {
                throw new IllegalStateException("The sink is down");
            }
            batches.add(rows(batch));
        };
        assertThatThrownBy(
                        () -> once(rows, checkpoint).foreachBatch(sink).start().awaitTermination())
                .hasStackTraceContaining("The sink is down");
        return delivered();
    }

    private List<String> delivered() {
        return batches.stream().flatMap(List::stream).sorted().toList();
    }
}
