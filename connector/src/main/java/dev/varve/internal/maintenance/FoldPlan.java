package dev.varve.internal.maintenance;

import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import java.util.List;
import java.util.stream.Stream;

/** What folding does to the files of one fragment. */
public record FoldPlan(Fragment fragment, Schema schema) {
    private static final double OVERLAID_SHARE = 0.05;
    private static final Integer UPDATED_AT = MetadataField.UPDATED_AT_VERSION.id();

    boolean isWorthwhile() {
        FragmentFiles files = fragment.files();
        return files.overlays().size() > 1
                || files.overlays().stream().anyMatch(overlay -> overlay.rows() >= OVERLAID_SHARE * fragment.rows())
                || files.deletions().size() > 1
                || !files.data().stream().allMatch(this::isRead);
    }

    /**
     * The columns of the new data file; none if only deletion files are merged. A statement's file tells when its rows
     * were updated, even an overlay of no column, so {@code _updated_at_version} is stored whenever a file goes.
     */
    public List<Field> columns() {
        FragmentFiles files = fragment.files();
        if (files.overlays().isEmpty() && files.data().stream().allMatch(this::isRead)) {
            return List.of();
        }
        return Stream.concat(
                        schema.fields().stream().filter(column -> isOverlaid(column.id())),
                        Stream.of(MetadataField.UPDATED_AT_VERSION.field()))
                .toList();
    }

    /**
     * The data files once {@code folded} holds the {@link #columns}. A lineage column is in exactly one data file, so an
     * earlier file that stored {@code _updated_at_version} no longer lists it.
     */
    public List<DataFile> dataFilesWith(DataFile folded) {
        Stream<DataFile> kept = fragment.files().data().stream()
                .filter(file -> file.fields().stream()
                        .anyMatch(id -> supplies(file, id) && !id.equals(UPDATED_AT) && !isOverlaid(id)))
                .map(file -> new DataFile(
                        file.path(),
                        file.size(),
                        file.footer(),
                        file.fields().stream()
                                .filter(id -> !id.equals(UPDATED_AT))
                                .toList(),
                        file.dataVersion(),
                        file.statement(),
                        file.imported()));
        return Stream.concat(kept, Stream.of(folded)).toList();
    }

    private boolean isRead(DataFile file) {
        return file.fields().stream().anyMatch(id -> supplies(file, id));
    }

    private boolean supplies(DataFile file, int id) {
        return MetadataField.isReserved(id)
                || (schema.find(id).isPresent()
                        && fragment.files().base(id).filter(file::equals).isPresent());
    }

    private boolean isOverlaid(int id) {
        return !fragment.files().overlaysOf(id).isEmpty();
    }
}
