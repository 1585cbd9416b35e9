package dev.varve.internal.spark.imports;

import dev.varve.VarveException;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.spark.session.PartitionTransforms;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** An Iceberg table's columns, partitioning and sort order, as far as a Varve table can have them. */
final class IcebergDefinition {
    private static final Pattern TRANSFORM = Pattern.compile("(\\w+)(?:\\[(\\d+)])?");
    private static final int TIME_DIGITS = 6;

    private IcebergDefinition() {}

    static List<Field> columns(Table table) {
        return fields(table.schema().columns());
    }

    /**
     * The partitioning, without truncations, fields on struct members, and buckets of UUIDs. A UUID is imported as
     * text, which hashes differently.
     */
    static List<PartitionTerm> partitioning(Table table) {
        List<PartitionTerm> terms = new ArrayList<>();
        for (org.apache.iceberg.PartitionField field : table.spec().fields()) {
            NestedField source = table.schema().asStruct().field(field.sourceId());
            Matcher transform = TRANSFORM.matcher(field.transform().toString());
            if (source != null && transform.matches()) {
                PartitionTransforms.kind(transform.group(1))
                        .filter(kind ->
                                kind != PartitionField.Kind.BUCKET || !(source.type() instanceof Types.UUIDType))
                        .ifPresent(kind -> terms.add(new PartitionTerm(
                                kind,
                                source.name(),
                                transform.group(2) == null ? 0 : Integer.parseInt(transform.group(2)))));
            }
        }
        return terms;
    }

    /**
     * The sort order as a table property. It ends before the first key that is not a top-level column in ascending
     * order with nulls first.
     */
    static Map<String, String> properties(Table table) {
        Types.StructType columns = table.schema().asStruct();
        String order = table.sortOrder().fields().stream()
                .takeWhile(key -> key.transform().isIdentity()
                        && key.direction() == SortDirection.ASC
                        && key.nullOrder() == NullOrder.NULLS_FIRST
                        && columns.field(key.sourceId()) != null)
                .map(key -> ColumnReferences.quote(columns.field(key.sourceId()).name()))
                .distinct()
                .collect(Collectors.joining(", "));
        return order.isEmpty() ? Map.of() : Map.of(TableProperties.SORT_ORDER, order);
    }

    static Type type(NestedField field) {
        org.apache.iceberg.types.Type type = field.type();
        return switch (type.typeId()) {
            case BOOLEAN -> Type.of(Kind.BOOLEAN);
            case INTEGER -> Type.of(Kind.INT);
            case LONG -> Type.of(Kind.LONG);
            case FLOAT -> Type.of(Kind.FLOAT);
            case DOUBLE -> Type.of(Kind.DOUBLE);
            case DECIMAL -> Type.decimal(((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale());
            case STRING, UUID -> Type.of(Kind.STRING);
            case BINARY, FIXED -> Type.of(Kind.BINARY);
            case DATE -> Type.of(Kind.DATE);
            case TIME -> new Type(Kind.TIME, TIME_DIGITS, 0, null, List.of());
            case TIMESTAMP -> timestamp(((Types.TimestampType) type).shouldAdjustToUTC());
            case TIMESTAMP_NANO -> timestamp(((Types.TimestampNanoType) type).shouldAdjustToUTC());
            case UNKNOWN -> Type.of(Kind.VOID);
            case STRUCT -> Type.nested(Kind.STRUCT, fields(type.asNestedType().fields()));
            case LIST -> Type.nested(Kind.LIST, fields(type.asNestedType().fields()));
            case MAP -> Type.nested(Kind.MAP, fields(type.asNestedType().fields()));
            default ->
                throw VarveException.of(
                        "VARVE_UNSUPPORTED_TYPE",
                        "Cannot import " + ColumnReferences.quote(field.name()) + ", which is of Iceberg's type " + type
                                + ".",
                        "Copy the table with CREATE TABLE ... AS SELECT.");
        };
    }

    private static Type timestamp(boolean instant) {
        return Type.of(instant ? Kind.TIMESTAMP : Kind.TIMESTAMP_NTZ);
    }

    private static List<Field> fields(List<NestedField> fields) {
        return fields.stream()
                .map(field -> new Field(0, field.name(), type(field), field.isRequired(), field.doc(), null))
                .toList();
    }
}
