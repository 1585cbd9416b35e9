package dev.varve.internal.scan;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.types.Value;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Cells by field id. A missing one is NULL. */
record Row(Map<Integer, Value> cells) {
    static Row of(int fieldId, Object cell) {
        return new Row(Map.of(fieldId, Events.value(cell)));
    }

    static List<Row> column(int fieldId, Object... cells) {
        return Arrays.stream(cells).map(cell -> of(fieldId, cell)).toList();
    }

    static Comparator<Row> by(List<Integer> order) {
        return Comparator.comparing(row -> order.stream().map(row::get).toList(), Value::compareKeys);
    }

    Value get(int fieldId) {
        return cells.getOrDefault(fieldId, Value.ofNull());
    }

    Row with(int fieldId, Object cell) {
        Map<Integer, Value> changed = new HashMap<>(cells);
        changed.put(fieldId, Events.value(cell));
        return new Row(changed);
    }

    /** The meaning of a filter, worked out without the code under test. */
    boolean passes(Filter filter) {
        if (filter instanceof Filter.And and) {
            return and.parts().stream().allMatch(this::passes);
        } else if (filter instanceof Filter.Or or) {
            return or.parts().stream().anyMatch(this::passes);
        }
        Value cell = get(((Filter.Leaf) filter).fieldId());
        if (filter instanceof Filter.IsNull isNull) {
            return cell.isNull() != isNull.negated();
        } else if (cell.isNull()) {
            return false;
        } else if (filter instanceof Filter.Compare compare) {
            return compare.op().accepts(cell.compareTo(compare.value()));
        } else if (filter instanceof Filter.In in) {
            return in.values().stream().anyMatch(value -> value.compareTo(cell) == 0) != in.negated();
        }
        Filter.Match match = (Filter.Match) filter;
        String sought = match.text().toString();
        boolean found = switch (match.where()) {
            case START -> cell.toString().startsWith(sought);
            case END -> cell.toString().endsWith(sought);
            case ANYWHERE -> cell.toString().contains(sought);
        };
        return found != match.negated();
    }
}
