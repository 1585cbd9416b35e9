package dev.varve.internal.data.keys;

import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.fragments.SplitRows;
import dev.varve.internal.data.writing.RowKeys;
import dev.varve.internal.data.writing.TargetFragment;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Rows of one partition whose keys are to be compared: those of a fragment, or a few that a writer has kept in memory.
 *
 * @param bounds the bounds of each of the key's columns
 * @param distinctSet no key occurs twice among all the rows that have the same number here. {@link #UNKNOWN} if even
 *     these rows may repeat a key.
 * @param held rows with the table's columns in Spark's binary form, each after its length; absent for a fragment
 */
@SuppressWarnings("ArrayRecordComponent")
public record KeyedRows(
        FragmentPlacement partition,
        List<ValueBounds> bounds,
        int rows,
        int distinctSet,
        @Nullable Fragment fragment,
        byte @Nullable [] held)
        implements Serializable {
    public static final int UNKNOWN = -1;

    /** The rows of a stored fragment, read with these files. */
    public static KeyedRows of(KeyColumns key, LiveFragment live, FragmentFiles files) {
        return new KeyedRows(
                live.placement().partitionOnly(),
                bounds(key, id -> live.stats(id, id)),
                live.fragment().rows(),
                UNKNOWN,
                live.fragment().with(files),
                null);
    }

    /** The rows of a fragment that is not committed yet. */
    public static KeyedRows of(KeyColumns key, NewFragment added, int distinctSet) {
        return new KeyedRows(
                added.placement().partitionOnly(),
                bounds(key, id -> Optional.ofNullable(added.stats().get(id))),
                added.rows(),
                distinctSet,
                added.readable(0),
                null);
    }

    /** The stored fragment that these rows are. */
    public TargetFragment asTarget() {
        return new TargetFragment(Objects.requireNonNull(fragment), partition.specId());
    }

    public KeyedRows inSet(int number) {
        return new KeyedRows(partition, bounds, rows, number, fragment, held);
    }

    /** The bounds of each column over all these rows. There must be some. */
    public static List<ValueBounds> boundsOf(List<KeyedRows> all) {
        return IntStream.range(0, all.get(0).bounds.size())
                .mapToObj(i -> all.stream()
                        .map(each -> each.bounds.get(i))
                        .reduce(ValueBounds::union)
                        .orElseThrow())
                .toList();
    }

    /** Whether it is known that no key occurs twice among all these rows. */
    public static boolean areDistinct(List<KeyedRows> all) {
        return all.stream().allMatch(each -> each.distinctSet != UNKNOWN && each.distinctSet == all.get(0).distinctSet);
    }

    /** Shows the visitor these columns of each live row, in order. It may leave out rows that fail the filter. */
    void visit(ReadContext context, List<Field> columns, Filter filter, SplitRows.Visitor visitor) {
        if (held == null) {
            SplitRows.visit(
                    context, Split.whole(Objects.requireNonNull(fragment)).requiring(filter), columns, visitor);
            return;
        }
        List<Field> all = context.schema().fields();
        UnaryOperator<InternalRow> select = RowKeys.selecting(columns, all);
        UnsafeRow row = new UnsafeRow(all.size());
        ByteBuffer in = ByteBuffer.wrap(held);
        for (int position = 0; position < rows; position++) {
            byte[] bytes = new byte[in.getInt()];
            in.get(bytes);
            row.pointTo(bytes, bytes.length);
            if (!visitor.visit(select.apply(row), position)) {
                return;
            }
        }
    }

    private static List<ValueBounds> bounds(KeyColumns key, IntFunction<Optional<ColumnStats>> stats) {
        return key.fields().stream()
                .map(field -> stats.apply(field.id()).map(ValueBounds::of).orElse(ValueBounds.unknown()))
                .toList();
    }
}
