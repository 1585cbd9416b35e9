package dev.varve.internal.database;

import java.util.List;

/**
 * What a catalog's database knows about a table.
 *
 * @param isExternal whether dropping the table leaves its files in place
 * @param version the newest version
 * @param commitUuid the commit that made the newest version
 */
public record TableRow(
        List<String> name, String location, boolean isExternal, String uuid, long version, String commitUuid) {
    String shownName() {
        return String.join(".", name);
    }
}
