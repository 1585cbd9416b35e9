package dev.varve.internal.spark.exports;

import dev.varve.internal.data.TableAccess;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.parquet.FileBytes;
import dev.varve.internal.data.parquet.ParquetInput;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.roaringbitmap.RoaringBitmap;

/** Decides which of a fragment's own files an export can use without copying it, and for which rows. */
final class InPlaceFiles {
    private InPlaceFiles() {}

    /** The file that has every row of the fragment with its current values, and no other row, if an export can use it. */
    static Optional<DataFile> wholeFragment(Fragment fragment, Schema schema) {
        List<DataFile> bases = bases(fragment, schema);
        return bases.size() == 1
                        && fragment.files().deletedRows() == 0
                        && overlays(fragment, schema).isEmpty()
                ? Optional.of(bases.get(0)).filter(InPlaceFiles::isOfUsableKind)
                : Optional.empty();
    }

    /** Whether Iceberg may misread a file that was written under an earlier form of this schema. */
    static boolean needsFooterCheck(Schema schema) {
        return schema.fields().stream()
                .map(Field::type)
                .anyMatch(type ->
                        type.kind() == Type.Kind.DECIMAL || type.isNested() || ExportedCopies.hasNanoseconds(type));
    }

    /**
     * Chooses a file that held whole rows at its data version, and that Iceberg reads correctly. That is certain for a
     * file with every stored column. It also holds for a file that the export already uses, even if a fold has since
     * stored a column that was added later.
     */
    static Optional<DataFile> choose(ReadContext source, Fragment fragment, Predicate<DataFile> isExported) {
        List<Integer> stored = source.schema().fields().stream()
                .map(Field::id)
                .filter(id -> fragment.files().base(id).isPresent())
                .toList();
        return fragment.files().data().stream()
                .filter(file -> isOfUsableKind(file) && !stored.isEmpty())
                .filter(file -> isExported.test(file)
                        || (file.fields().containsAll(stored) && isReadable(source, file, fragment.rows())))
                .max(Comparator.comparingLong(DataFile::dataVersion));
    }

    /** The positions of the live rows for which a {@linkplain #choose chosen} file still has the right values. */
    static RoaringBitmap currentRows(OpenFragment open, Schema schema, DataFile file, RoaringBitmap live) {
        if (!bases(open.fragment(), schema).equals(List.of(file))) {
            // A fold leaves no record of which cells it changed, but it keeps the version of each row.
            return RowVersions.of(open, live).unchangedSince(file.dataVersion());
        }
        List<Overlay> overlays = overlays(open.fragment(), schema);
        open.ahead().coverage(overlays);
        RoaringBitmap current = live.clone();
        overlays.forEach(overlay -> current.andNot(open.coverage(overlay)));
        return current;
    }

    /** An imported file may lack field ids, and not every reader of Iceberg tables puts a shredded variant together. */
    private static boolean isOfUsableKind(DataFile file) {
        return file.imported() == null && !file.shredded();
    }

    private static List<DataFile> bases(Fragment fragment, Schema schema) {
        return schema.fields().stream()
                .flatMap(column -> fragment.files().base(column.id()).stream())
                .distinct()
                .toList();
    }

    private static List<Overlay> overlays(Fragment fragment, Schema schema) {
        return schema.fields().stream()
                .flatMap(column -> fragment.files().overlaysOf(column.id()).stream())
                .distinct()
                .toList();
    }

    /**
     * Whether Iceberg reads a file correctly under the current schema. Metadata does not keep the schema that the file
     * was written with, so this reads the footer.
     */
    private static boolean isReadable(ReadContext source, DataFile file, int rows) {
        if (!needsFooterCheck(source.schema())) {
            return true;
        }
        TableAccess files = source.files();
        try (FileBytes bytes = new FileBytes(files, files.paths().resolve(file), file.size());
                ParquetInput input = new ParquetInput(bytes, file, rows, files.configuration())) {
            return isReadable(input.schema(), source.schema().fields());
        }
    }

    /**
     * Whether Iceberg reads a stored group correctly as {@code fields}. It does not if a decimal has another scale, if
     * a time is in nanoseconds, or if a struct has none of its current members, which Iceberg takes for a NULL struct.
     * A stored field without an id is the repeated level of a list or map. Dropped and hidden fields are ignored.
     */
    private static boolean isReadable(GroupType stored, List<Field> fields) {
        boolean hasCurrentMember = false;
        for (org.apache.parquet.schema.Type member : stored.getFields()) {
            if (member.getId() == null) {
                // An element, key or value has another id if it was VOID when the file was written.
                List<Integer> parts = member.asGroupType().getFields().stream()
                        .map(part -> part.getId().intValue())
                        .toList();
                return parts.equals(fields.stream().map(Field::id).toList())
                        && isReadable(member.asGroupType(), fields);
            }
            for (Field field : fields) {
                if (field.id() == member.getId().intValue()) {
                    boolean rescaled = member.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
                            && decimal.getScale() != field.type().scale();
                    if (rescaled
                            || ExportedCopies.hasNanoseconds(field.type())
                            || (field.type().isNested()
                                    && !isReadable(
                                            member.asGroupType(), field.type().children()))) {
                        return false;
                    }
                    hasCurrentMember = true;
                }
            }
        }
        return hasCurrentMember;
    }
}
