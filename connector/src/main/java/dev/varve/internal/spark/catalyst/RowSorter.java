package dev.varve.internal.spark.catalyst;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.SortPrefixUtils;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparator;
import scala.math.Ordering;

/** Sorts rows within a task, in memory that Spark manages and spills. */
public final class RowSorter implements AutoCloseable {
    private static final long MIN_PAGE_BYTES = 256 << 10;
    /** A task can have 8,192 pages. The rest are left to Spark's own operators. */
    private static final int MAX_PAGES = 6000;

    private final UnsafeExternalRowSorter sorter;
    private final UnsafeProjection pack;
    private final ProjectingInternalRow unpack;
    private final JoinedRow joined = new JoinedRow();

    /** Sorts ascending, with nulls first. */
    public RowSorter(List<DataType> keyTypes, StructType rowType) {
        this(keyTypes, rowType, false);
    }

    /** @param reverse whether to sort descending, with nulls last */
    public RowSorter(List<DataType> keyTypes, StructType rowType, boolean reverse) {
        StructType all = new StructType();
        for (DataType type : keyTypes) {
            all = all.add("key", type);
        }
        for (StructField field : rowType.fields()) {
            all = all.add(field);
        }
        pack = UnsafeProjection.create(all);
        unpack = ProjectingInternalRow.apply(
                rowType,
                ScalaCollections.<Object>of(
                        IntStream.range(keyTypes.size(), all.size()).boxed().toList()));
        Ordering<InternalRow> ascending = RowOrdering.createNaturalAscendingOrdering(ScalaCollections.of(keyTypes));
        PrefixComparator prefixes = SortPrefixUtils.getPrefixComparator(all);
        try {
            sorter = UnsafeExternalRowSorter.create(
                    all,
                    reverse ? ascending.reverse() : ascending,
                    reverse ? reversed(prefixes) : prefixes,
                    SortPrefixUtils.createPrefixGenerator(all),
                    pageBytes(),
                    false);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * The smallest page with which a task can still fill the executor's memory. Spark's own pages take up to 64 MB, and
     * allocating one takes longer than sorting a small batch.
     */
    private static long pageBytes() {
        SparkEnv env = SparkEnv.get();
        long memory = Runtime.getRuntime().maxMemory() + env.conf().getSizeAsBytes("spark.memory.offHeap.size", 0);
        return Math.min(env.memoryManager().pageSizeBytes(), Math.max(MIN_PAGE_BYTES, memory / MAX_PAGES));
    }

    private static PrefixComparator reversed(PrefixComparator prefixes) {
        return new PrefixComparator() {
            @Override
            public int compare(long first, long second) {
                return prefixes.compare(second, first);
            }
        };
    }

    public void add(InternalRow key, InternalRow row) {
        try {
            sorter.insertRow(pack.apply(joined.apply(key, row)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The rows in order. Each is valid until the next is taken. */
    public Iterator<InternalRow> sorted() {
        scala.collection.Iterator<InternalRow> rows;
        try {
            rows = sorter.sort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return rows.hasNext();
            }

            @Override
            public InternalRow next() {
                unpack.project(rows.next());
                return unpack;
            }
        };
    }

    @Override
    public void close() {
        sorter.cleanupResources();
    }
}
