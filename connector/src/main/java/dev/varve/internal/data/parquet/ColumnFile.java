package dev.varve.internal.data.parquet;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.types.Field;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** An open data file of a fragment, whoever wrote it. */
public interface ColumnFile extends AutoCloseable {
    /** About how many times larger a footer is once it has been parsed. */
    int PARSED_FOOTER_FACTOR = 8;
    /** The first row of the row group that holds {@code row}. */
    int groupStart(int row);

    /** The row after the last one of the row group that holds {@code row}. */
    int groupEnd(int row);

    /** A reader of some of the file's top-level columns, in the types given, under a budget {@link ReadBudget#forColumns for them}. */
    ColumnReader read(List<Field> columns, ReadBudget budget);

    /** About how much heap its footer takes. */
    long heldBytes();

    /**
     * A superset of the rows in {@code [from, to)} that pass a test.
     *
     * @param path the fields from a top-level column down to the tested one
     * @param withoutNan whether the field is known to hold no NaN
     */
    RoaringBitmap candidates(List<Field> path, Filter.Leaf test, boolean withoutNan, int from, int to);

    /** Lets go of the stream and of native memory. A later read takes them again. */
    @Override
    void close();
}
