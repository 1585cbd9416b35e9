package dev.varve.internal.data.parquet;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.types.Field;
import java.util.List;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** An open data file of a fragment. It is either a file that Varve wrote or an imported file. */
public interface OpenDataFile extends AutoCloseable {
    /** About how many times larger a footer is once it has been parsed. */
    int PARSED_FOOTER_FACTOR = 8;
    /** The first row of the row group that holds {@code row}. */
    int groupStart(int row);

    /** The row after the last one of the row group that holds {@code row}. */
    int groupEnd(int row);

    /**
     * Opens a reader of some top-level columns, which returns them in the given types. The budget must come from
     * {@link ReadBudget#forColumns}.
     */
    ColumnReader read(List<Field> columns, ReadBudget budget);

    /** The approximate heap that the file's footer takes. */
    long heldBytes();

    /**
     * The rows in {@code [from, to)} that may pass a test. The result includes every row that does pass.
     *
     * @param path the fields from a top-level column down to the tested field
     * @param withoutNan whether the field is known to hold no NaN
     */
    RoaringBitmap candidates(List<Field> path, Filter.Leaf test, boolean withoutNan, int from, int to);

    /** Empty for an imported file. */
    default Optional<SearchIndex> searchIndex() {
        return Optional.empty();
    }

    /** What {@link #candidates} is going to read besides the footer and the {@link #indexRanges}. */
    default List<Prefetcher.Range> rangesToTest(List<Field> path, Filter.Leaf test, int from, int to) {
        return List.of();
    }

    /** Where the page indexes of some top-level columns are, unless they were read with the footer. */
    default List<Prefetcher.Range> indexRanges(List<Field> columns, int from, int to) {
        return List.of();
    }

    /** For each Parquet column within some top-level columns, the pages that a reader of these rows will read. */
    List<List<Prefetcher.Range>> pageRanges(List<Field> columns, RoaringBitmap rows);

    /** Closes the stream and frees native memory. The file stays usable, and a later read acquires both again. */
    @Override
    void close();
}
