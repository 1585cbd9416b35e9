package dev.varve.internal.metadata;

import static dev.varve.internal.errors.FileErrors.require;

import dev.varve.internal.types.MetadataField;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the format's rules for the metadata of a fragment. It does not look at the values in the rows. */
public final class FragmentInvariants {
    private FragmentInvariants() {}

    public static void check(Fragment fragment, @Nullable SortCertificate certificate) {
        require(fragment.rows() >= 0, "a fragment has a negative number of rows");
        require(!fragment.files().data().isEmpty(), "a fragment has no data file");
        check(fragment.files(), fragment.rows());
        int spilledColumns = 0;
        for (DataFile file : fragment.files().data()) {
            List<Integer> fields = file.fields();
            for (int i = 0; i < fields.size(); i++) {
                spilledColumns += MetadataField.isReserved(fields.get(i)) ? 1 : 0;
            }
        }
        List<Integer> spilled = fragment.lineage().spilled();
        boolean eachInOneFile = spilledColumns == spilled.size()
                && (spilled.isEmpty()
                        || fragment.files()
                                .spilledFields()
                                .equals(spilled.stream().distinct().sorted().toList()));
        require(eachInOneFile, "a spilled lineage column is not in exactly one data file");
        if (certificate != null) {
            int width = certificate.fields().size();
            require(
                    width > 0
                            && certificate.first().size() == width
                            && certificate.last().size() == width,
                    "a certificate's keys do not fit its columns");
        }
    }

    public static void check(FragmentFiles files, int rows) {
        files.data().forEach(FragmentInvariants::check);
        for (Overlay overlay : files.overlays()) {
            check(overlay.file());
            require(overlay.rows() >= 0 && overlay.rows() <= rows, "an overlay covers more rows than its fragment has");
            require(isWithin(overlay.coverage(), overlay.file().size()), "an overlay's bitmap lies outside its file");
        }
        for (DeletionFile file : files.deletions()) {
            require(
                    file.path() != null && file.rows() >= 0 && isWithin(file.bitmap(), Long.MAX_VALUE),
                    "a deletion file is described wrongly");
        }
        require(files.deletedRows() <= rows, "more rows are deleted than the fragment has");
    }

    private static void check(DataFile file) {
        require(
                file.path() != null && isWithin(file.footer(), file.size()),
                "a data file has no path, or its footer lies outside it");
    }

    private static boolean isWithin(ByteRange range, long size) {
        return range.offset() >= 0 && range.length() >= 0 && range.offset() <= size - range.length();
    }
}
