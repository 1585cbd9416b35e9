package dev.varve.internal.data.keys;

import dev.varve.VarveException;
import dev.varve.internal.config.ColumnNames;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.writing.RowKeys;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;

/** A unique key, with the order in which its columns are compared. */
public record KeyColumns(UniqueKey key, TableStructure structure) implements Serializable {
    public static final String DUPLICATE = "VARVE_DUPLICATE_KEY";
    public static final String CHANGE_ON_DUPLICATE =
            "Leave the repeated rows out, or set 'on-duplicate' to 'replace' or 'ignore'.";
    private static final int MAX_SHOWN_LENGTH = 200;

    /** Empty if the table has no unique key. */
    public static Optional<KeyColumns> of(WriteContext context) {
        return Optional.ofNullable(context.key()).map(key -> new KeyColumns(key, context.structure()));
    }

    /** The columns by which a writer sorts its rows: the table's sort order, and then the rest of the key. */
    public List<Integer> writeOrder() {
        return Stream.concat(structure.sortOrder().fields().stream(), key.fields().stream())
                .distinct()
                .toList();
    }

    /** The key's columns. Sort columns come first, because fragments and pages have narrow bounds in them. */
    public List<Field> fields() {
        return writeOrder().stream()
                .filter(key.fields()::contains)
                .map(structure.schema()::field)
                .toList();
    }

    /** Whether the {@link #writeOrder} puts rows with the same key next to each other. */
    boolean isLeading() {
        return key.fields().containsAll(writeOrder().subList(0, key.fields().size()));
    }

    Optional<Field> sequence() {
        return Optional.ofNullable(key.sequence()).map(structure.schema()::field);
    }

    /** The declared insert-time column, which a replaced row keeps unless the column has a second role. */
    Optional<Field> keptInsertTime() {
        TimeColumns times = structure.timeColumns();
        return Optional.ofNullable(times.insert())
                .filter(id -> !key.columns().contains(id) && !id.equals(times.event()) && !id.equals(times.eventEnd()))
                .map(structure.schema()::field);
    }

    /** Reads the key from rows that consist of {@code columns}. */
    Function<InternalRow, List<Value>> reader(List<Field> columns) {
        return RowKeys.columns(fields().stream().map(Field::id).toList(), columns);
    }

    /** A filter that every key within these bounds passes. There is one bound for each of the {@link #fields}. */
    public Filter within(List<ValueBounds> bounds) {
        List<Field> fields = fields();
        return Filter.and(IntStream.range(0, fields.size())
                .mapToObj(i -> bounds.get(i).filter(fields.get(i).id()))
                .toList());
    }

    /** Spells a key out for a message. */
    public String describe(List<Value> values) {
        List<Field> fields = fields();
        return IntStream.range(0, fields.size())
                .mapToObj(i -> ColumnNames.quote(fields.get(i).name()) + " = "
                        + StringUtils.abbreviate(
                                SparkValues.text(values.get(i), fields.get(i).type()), MAX_SHOWN_LENGTH))
                .collect(Collectors.joining(", ", "(", ")"));
    }

    /** The error of a write that would give a second row to the key that {@link #describe} has spelled out. */
    public static VarveException repeated(String table, String key, String remedy) {
        return VarveException.of(
                DUPLICATE,
                "Cannot write to " + table + ": two rows would have the unique key " + key + ". Nothing was changed.",
                remedy);
    }
}
