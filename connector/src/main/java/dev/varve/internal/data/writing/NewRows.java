package dev.varve.internal.data.writing;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.types.MetadataField;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Writes the rows that one task of a statement inserts or moves. A moved row keeps its lineage columns. */
final class NewRows {
    private final List<MetadataField> lineage;
    private final RowSink sink;
    private final UnsafeProjection columns;
    private final JoinedRow joined = new JoinedRow();
    private final InternalRow noLineage;

    NewRows(WriteContext context, StartedFiles outputs, boolean mayMove) {
        lineage = mayMove ? context.identityColumns() : List.of();
        sink = new SortingWriter(context, outputs, lineage);
        columns = UnsafeProjection.create(SparkTypes.stored(context.columns()));
        noLineage = new GenericInternalRow(lineage.size());
    }

    /** The lineage columns that the caller must pass to {@link #move}. */
    List<MetadataField> lineage() {
        return lineage;
    }

    /** Returns the table's columns of a row, without the metadata columns. The result is valid until the next call. */
    UnsafeRow pack(InternalRow row) {
        return columns.apply(row);
    }

    void insert(InternalRow row) throws IOException {
        sink.write(joined.apply(pack(row), noLineage));
    }

    void move(UnsafeRow packed, InternalRow lineageValues) throws IOException {
        sink.write(joined.apply(packed, lineageValues));
    }

    List<NewFragment> finish() throws IOException {
        return sink.finish();
    }
}
