package dev.varve.internal.data.writing;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.spark.catalyst.RowSorter;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Writes rows that arrive in any order. It first sorts them by partition and by the table's sort order. */
public final class SortingWriter implements RowSink {
    private final RowSink writer;
    private final StructType rowType;
    private final Function<InternalRow, List<Value>> partitioner;
    private final Function<InternalRow, List<Value>> sortKeys;
    private final List<Type> keyTypes;
    private @Nullable RowSorter sorter;

    public SortingWriter(WriteContext context, StartedFiles startedFiles, List<MetadataField> lineage) {
        this(
                context,
                lineage,
                context.structure().sortOrder().fields(),
                new FragmentWriter(context, startedFiles, lineage));
    }

    /** Sorts by partition and then by the columns of {@code order}, and passes the rows on to {@code writer}. */
    public SortingWriter(WriteContext context, List<MetadataField> lineage, List<Integer> order, RowSink writer) {
        this.writer = writer;
        rowType = SparkTypes.stored(
                Stream.concat(context.columns().stream(), lineage.stream().map(MetadataField::field))
                        .toList());
        TableStructure structure = context.structure();
        partitioner = RowKeys.partition(structure.spec(), context.columns());
        sortKeys = RowKeys.columns(order, context.columns());
        keyTypes = Stream.concat(
                        structure.spec().fields().stream().map(field -> field.resultType(structure.schema())),
                        order.stream().map(id -> structure.schema().field(id).type()))
                .toList();
    }

    @Override
    public void write(InternalRow row) throws IOException {
        if (keyTypes.isEmpty()) {
            writer.write(row);
            return;
        }
        if (sorter == null) {
            sorter = new RowSorter(keyTypes.stream().map(SparkTypes::stored).toList(), rowType);
        }
        List<Value> key = new ArrayList<>(partitioner.apply(row));
        key.addAll(sortKeys.apply(row));
        sorter.add(SparkValues.row(key, keyTypes), row);
    }

    @Override
    public List<NewFragment> finish() throws IOException {
        if (sorter != null) {
            for (Iterator<InternalRow> rows = sorter.sorted(); rows.hasNext(); ) {
                writer.write(rows.next());
            }
            sorter.close();
        }
        return writer.finish();
    }
}
