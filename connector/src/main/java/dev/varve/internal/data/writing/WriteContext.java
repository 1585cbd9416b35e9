package dev.varve.internal.data.writing;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What every writer of one table needs.
 *
 * @param allowedValues by field id, the only values that a column may take
 */
public record WriteContext(
        String tableName,
        TableAccess files,
        TableStructure structure,
        TableSettings settings,
        Map<Integer, Set<Value>> allowedValues,
        @Nullable UniqueKey key)
        implements Serializable {

    public List<Field> columns() {
        return structure.schema().fields();
    }

    /**
     * The lineage fields that a row keeps when it is rewritten. If the table declares an insert-time column, the insert
     * time is not among them, because it is copied like any other column.
     */
    public List<MetadataField> identityColumns() {
        return structure.timeColumns().insert() == null
                ? List.of(MetadataField.ROW_ID, MetadataField.CREATED_AT_VERSION, MetadataField.INSERT_TIME)
                : List.of(MetadataField.ROW_ID, MetadataField.CREATED_AT_VERSION);
    }
}
