package dev.varve.internal.spark.write;

import dev.varve.internal.data.keys.KeyColumns;
import dev.varve.internal.data.keys.KeyedSink;
import dev.varve.internal.data.writing.FragmentWriter;
import dev.varve.internal.data.writing.RowSink;
import dev.varve.internal.data.writing.SortingWriter;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.spark.catalyst.JavaSerialized;
import dev.varve.internal.spark.catalyst.statements.StreamColumns;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.jspecify.annotations.Nullable;

/**
 * Opens the writers of new rows on executors.
 *
 * @param clustered whether Spark delivers the rows by partition and in order. If not, each writer sorts its rows.
 * @param discarding whether the write is known to change nothing, so that the writers can drop their rows
 * @param stream converts a stream's rows; null for a batch write, whose rows Spark has already fitted to the table
 */
record WriterFactory(
        WriteContext context,
        boolean clustered,
        List<RowGuard> guards,
        boolean discarding,
        @Nullable StreamColumns stream,
        int tasks)
        implements DataWriterFactory, StreamingDataWriterFactory {

    /** All tasks of a write to a table with a unique key together send at most this many bytes of rows to the driver. */
    private static final long MAX_HELD_BYTES = 16 << 20;

    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId, long epochId) {
        return createWriter(partitionId, taskId);
    }

    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
        StartedFiles outputs = StartedFiles.uploadingInBackground(context);
        Optional<KeyedSink> keyed =
                KeyColumns.of(context).map(key -> new KeyedSink(key, outputs, MAX_HELD_BYTES / Math.max(1, tasks)));
        RowSink sorted = keyed.isPresent() ? keyed.get() : new FragmentWriter(context, outputs, List.of());
        RowSink sink = clustered
                ? sorted
                : new SortingWriter(context, List.of(), WriteDistribution.sortColumns(context), sorted);
        Consumer<InternalRow> check = RowGuard.bind(guards, context);
        UnaryOperator<InternalRow> adapt = stream == null ? row -> row : stream.bind();
        return new DataWriter<>() {
            @Override
            public void write(InternalRow given) throws IOException {
                if (!discarding) {
                    InternalRow row = adapt.apply(given);
                    check.accept(row);
                    sink.write(row);
                }
            }

            @Override
            public WriterCommitMessage commit() throws IOException {
                List<NewFragment> fragments = sink.finish();
                WrittenFragments written = new WrittenFragments(
                        fragments,
                        keyed.map(KeyedSink::held).orElse(List.of()),
                        keyed.filter(KeyedSink::isDistinct).isPresent());
                outputs.awaitUploads();
                return new JavaSerialized<>(written);
            }

            @Override
            public void abort() {
                outputs.discard();
            }

            @Override
            public void close() {}
        };
    }
}
