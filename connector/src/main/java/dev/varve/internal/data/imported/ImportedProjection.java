package dev.varve.internal.data.imported;

import static dev.varve.internal.data.parquet.FileProjection.collectionType;
import static dev.varve.internal.data.parquet.FileProjection.nullableField;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.parquet.CellConversion;
import dev.varve.internal.data.parquet.ParquetValues;
import dev.varve.internal.metadata.ImportMapping.Name;
import dev.varve.internal.spark.catalyst.ParquetField;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Describes how to read a field of a table from a field of an imported file.
 *
 * @param decoded the type to decode, with the names that the file uses
 * @param conversion converts decoded values to the table's type, or is null if they have that type already
 */
record ImportedProjection(DataType decoded, @Nullable CellConversion conversion) {
    static ImportedProjection of(ParquetField stored, Name name, Type wanted) {
        return of(stored, name, wanted, true);
    }

    /** The part of a stored field that is decoded as {@code type}. */
    static org.apache.parquet.schema.Type prune(org.apache.parquet.schema.Type stored, DataType type) {
        if (!(type instanceof StructType struct)) {
            return stored;
        }
        GroupType group = stored.asGroupType();
        return group.withNewFields(Arrays.stream(struct.fields())
                .map(member -> prune(group.getType(member.name()), member.dataType()))
                .toList());
    }

    static Optional<Name> named(List<Name> names, int fieldId) {
        return names.stream().filter(name -> name.id() == fieldId).findFirst();
    }

    /**
     * {@code prunable} is false inside a list or map. Parquet's legacy list forms are recognised by their number of
     * members, so removing a member could change how the list is read.
     */
    private static ImportedProjection of(ParquetField stored, Name name, Type wanted, boolean prunable) {
        if (wanted.kind() == Type.Kind.STRUCT) {
            return struct(stored, name, wanted.children(), prunable);
        } else if (!wanted.isNested()) {
            Optional<CellConversion> conversion = ofLeaf(stored, wanted);
            return new ImportedProjection(
                    conversion.isPresent() ? unprunedType(stored) : SparkTypes.stored(wanted), conversion.orElse(null));
        }
        List<ImportedProjection> children = new ArrayList<>();
        List<CellConversion> conversions = new ArrayList<>();
        for (int i = 0; i < wanted.children().size(); i++) {
            Type child = wanted.children().get(i).type();
            // If an element, key or value has another id now, its type was VOID when the file was imported.
            children.add(
                    name.children().get(i).id() == wanted.children().get(i).id()
                            ? of(stored.children().get(i), name.children().get(i), child, false)
                            : new ImportedProjection(
                                    unprunedType(stored.children().get(i)), CellConversion.toNull()));
            conversions.add(children.get(i).conversionTo(child));
        }
        return new ImportedProjection(
                collectionType(
                        children.stream().map(ImportedProjection::decoded).toList()),
                children.stream().allMatch(child -> child.conversion == null)
                        ? null
                        : CellConversion.ofCollection(conversions));
    }

    private static ImportedProjection struct(ParquetField stored, Name name, List<Field> wanted, boolean prunable) {
        List<Optional<Name>> names =
                wanted.stream().map(field -> named(name.children(), field.id())).toList();
        List<ParquetField> read = prunable
                ? names.stream()
                        .flatMap(Optional::stream)
                        .map(member -> stored.child(member.name()).orElseThrow())
                        .toList()
                : stored.children();
        if (read.isEmpty()) {
            // The file has none of the requested members. Read one that it has, to tell a NULL struct from a struct of
            // NULLs.
            read = stored.children().subList(0, 1);
        }
        List<String> readNames = read.stream().map(ParquetField::name).toList();
        StructField[] decoded = read.stream()
                .map(field -> nullableField(field.name(), unprunedType(field)))
                .toArray(StructField[]::new);
        int[] sources = names.stream()
                .mapToInt(member ->
                        member.map(found -> readNames.indexOf(found.name())).orElse(-1))
                .toArray();
        List<CellConversion> conversions = new ArrayList<>();
        boolean unchanged = read.size() == wanted.size();
        for (int i = 0; i < sources.length; i++) {
            Type type = wanted.get(i).type();
            ImportedProjection member = new ImportedProjection(SparkTypes.stored(type), null);
            if (sources[i] >= 0) {
                member = of(read.get(sources[i]), names.get(i).orElseThrow(), type, prunable);
                decoded[sources[i]] = nullableField(readNames.get(sources[i]), member.decoded);
            }
            conversions.add(member.conversionTo(type));
            unchanged &= sources[i] == i && member.conversion == null;
        }
        return new ImportedProjection(
                new StructType(decoded), unchanged ? null : CellConversion.ofStruct(sources, conversions));
    }

    /** The type that decodes a stored field with all its members. */
    private static DataType unprunedType(ParquetField stored) {
        if (stored.isAnnotated("VARIANT")) {
            return SparkTypes.stored(Type.of(Type.Kind.VARIANT));
        } else if (stored.children().isEmpty()) {
            return isBinaryDecimal(stored) ? DataTypes.BinaryType : stored.decoded();
        }
        return stored.decoded() instanceof StructType
                ? new StructType(stored.children().stream()
                        .map(child -> nullableField(child.name(), unprunedType(child)))
                        .toArray(StructField[]::new))
                : collectionType(stored.children().stream()
                        .map(ImportedProjection::unprunedType)
                        .toList());
    }

    /** The conversion of a leaf's values; empty if the decoder can give them as {@code wanted}. */
    private static Optional<CellConversion> ofLeaf(ParquetField leaf, Type wanted) {
        Type stored = ImportedTypes.of(leaf);
        if (ImportedTypes.isInNanos(leaf)) {
            return wanted.isTime()
                    ? Optional.of((source, from, target, to) ->
                            target.putLong(to, Math.floorDiv(source.getLong(from), ParquetValues.NANOS_PER_MICRO)))
                    : Optional.empty();
        } else if (isBinaryDecimal(leaf)) {
            return Optional.of((source, from, target, to) -> CellConversion.putDecimal(
                    new BigDecimal(new BigInteger(source.getBinary(from)), stored.scale()), wanted, target, to));
        }
        return CellConversion.widening(stored, wanted);
    }

    /**
     * A decimal that is stored as a byte array is decoded as bytes and then converted. Spark cannot decode a decimal of
     * low precision from a dictionary of byte arrays.
     */
    private static boolean isBinaryDecimal(ParquetField leaf) {
        return leaf.decoded() instanceof DecimalType && ImportedTypes.isStoredAs(leaf, PrimitiveTypeName.BINARY);
    }

    private CellConversion conversionTo(Type wanted) {
        return conversion == null ? CellConversion.unchanged(wanted) : conversion;
    }
}
