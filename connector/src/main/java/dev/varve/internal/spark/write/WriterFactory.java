package dev.varve.internal.spark.write;

import dev.varve.internal.data.writing.FragmentWriter;
import dev.varve.internal.data.writing.RowSink;
import dev.varve.internal.data.writing.SortingWriter;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.spark.catalyst.JavaSerialized;
import dev.varve.internal.spark.catalyst.statements.StreamColumns;
import java.io.IOException;
import java.util.List;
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
        @Nullable StreamColumns stream)
        implements DataWriterFactory, StreamingDataWriterFactory {

    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId, long epochId) {
        return createWriter(partitionId, taskId);
    }

    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
        StartedFiles outputs = StartedFiles.uploadingInBackground(context);
        RowSink sink = clustered
                ? new FragmentWriter(context, outputs, List.of())
                : new SortingWriter(context, outputs, List.of());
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
                WrittenFragments written = new WrittenFragments(sink.finish());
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
