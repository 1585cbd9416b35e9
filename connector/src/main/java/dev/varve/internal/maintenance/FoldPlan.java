package dev.varve.internal.maintenance;

import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What folding does to the files of one fragment. It rewrites the overlaid columns, or merges small overlays into one. */
public record FoldPlan(Fragment fragment, Schema schema, RewritePolicy policy) {
    private static final double MIN_OVERLAID_SHARE = 0.05;
    private static final Integer UPDATED_AT = MetadataField.UPDATED_AT_VERSION.id();

    boolean isWorthwhile() {
        FragmentFiles files = fragment.files();
        return policy.areMany(files.overlays().size())
                || policy.areMany(files.deletions().size())
                || (policy != RewritePolicy.AFTER_COMMIT
                        && (hasLargeOverlay() || !files.data().stream().allMatch(this::isInUse)));
    }

    /** The columns of the one overlay that replaces the others. There are none if the columns are rewritten whole. */
    public List<Field> overlayColumns() {
        List<Field> overlaid = overlaidColumns();
        double columnBytes =
                fragment.files().data().stream().mapToDouble(DataFile::size).sum()
                        * overlaid.size()
                        / schema.fields().size();
        return hasLargeOverlay() || policy.justifyRewriting(fragment.files().overlays(), columnBytes)
                ? List.of()
                : overlaid;
    }

    /**
     * The columns of the new data file; none if the fold only merges deletion files.
     *
     * <p>A file that a statement wrote also determines the {@code _updated_at_version} of its rows, even if it is an
     * overlay without columns. So a fold that drops any data file or overlay must store that column.
     */
    public List<Field> columns() {
        FragmentFiles files = fragment.files();
        if (files.overlays().isEmpty() && files.data().stream().allMatch(this::isInUse)) {
            return List.of();
        }
        return Stream.concat(rewrittenColumns().stream(), Stream.of(MetadataField.UPDATED_AT_VERSION.field()))
                .toList();
    }

    /**
     * The fragment's data files after the fold, given the new file that holds the {@link #columns}. Only one data file
     * may list a lineage column, so {@code _updated_at_version} is removed from the list of any older file.
     */
    public List<DataFile> dataFilesWith(DataFile folded) {
        Set<Integer> rewritten = rewrittenColumns().stream().map(Field::id).collect(Collectors.toSet());
        Stream<DataFile> kept = fragment.files().data().stream()
                .filter(file -> file.fields().stream()
                        .anyMatch(id -> supplies(file, id) && !id.equals(UPDATED_AT) && !rewritten.contains(id)))
                .map(file -> new DataFile(
                        file.path(),
                        file.size(),
                        file.footer(),
                        file.fields().stream()
                                .filter(id -> !id.equals(UPDATED_AT))
                                .toList(),
                        file.dataVersion(),
                        file.statement(),
                        file.imported(),
                        file.indexed(),
                        file.shredded()));
        return Stream.concat(kept, Stream.of(folded)).toList();
    }

    private boolean isInUse(DataFile file) {
        return file.fields().stream().anyMatch(id -> supplies(file, id));
    }

    /** Whether a reader takes this column from this file: the column still exists, and no newer data file has it. */
    private boolean supplies(DataFile file, int id) {
        return MetadataField.isReserved(id)
                || (schema.find(id).isPresent()
                        && fragment.files().base(id).filter(file::equals).isPresent());
    }

    private List<Field> rewrittenColumns() {
        return overlayColumns().isEmpty() ? overlaidColumns() : List.of();
    }

    private List<Field> overlaidColumns() {
        return schema.fields().stream()
                .filter(column -> !fragment.files().overlaysOf(column.id()).isEmpty())
                .toList();
    }

    private boolean hasLargeOverlay() {
        return fragment.files().overlays().stream()
                .anyMatch(overlay -> overlay.rows() >= MIN_OVERLAID_SHARE * fragment.rows());
    }
}
