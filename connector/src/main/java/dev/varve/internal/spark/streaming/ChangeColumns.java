package dev.varve.internal.spark.streaming;

import dev.varve.VarveException;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import java.util.List;
import java.util.stream.Stream;

/** The columns that the change feed adds to those of the table. No file stores them. */
public final class ChangeColumns {
    static final Field TYPE = new Field(-1, "_change_type", Type.of(Type.Kind.STRING), true, null, null);
    static final Field VERSION = new Field(-2, "_commit_version", Type.of(Type.Kind.LONG), true, null, null);
    static final Field TIME = new Field(-3, "_commit_timestamp", Type.of(Type.Kind.TIMESTAMP), true, null, null);
    static final List<Field> ALL = List.of(TYPE, VERSION, TIME);

    private ChangeColumns() {}

    static Schema schema(TableState table) {
        for (Field added : ALL) {
            if (Schema.named(table.schema().fields(), added.name()).isPresent()) {
                throw VarveException.of(
                        "VARVE_INVALID_COLUMN",
                        "Cannot read the changes of " + table.name() + ": it has a column " + added.name()
                                + " of its own.",
                        "Rename that column.");
            }
        }
        return new Schema(
                table.schema().id(),
                Stream.concat(table.schema().fields().stream(), ALL.stream()).toList());
    }
}
