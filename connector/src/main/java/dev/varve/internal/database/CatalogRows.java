package dev.varve.internal.database;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.VarveException;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.Registration;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * The three tables in which a database keeps a catalog, and the statements on them. A name is stored as a JSON array of
 * its parts. Its key is the same in lower case, so that names which differ only in letter case are one name.
 */
final class CatalogRows {
    private static final int MAX_NAME = 500;
    private static final int MAX_LOCATION = 4000;
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String SELECT_TABLES =
            "SELECT name, location, is_external, table_uuid, version, commit_uuid FROM varve_tables WHERE ";

    private final Transaction transaction;

    CatalogRows(Transaction transaction) {
        this.transaction = transaction;
    }

    static void createTables(Transaction transaction, String bytesType) throws SQLException {
        transaction.update("""
                CREATE TABLE varve_namespaces (
                  name_key VARCHAR(500) PRIMARY KEY,
                  parent_key VARCHAR(500) REFERENCES varve_namespaces (name_key),
                  name VARCHAR(500) NOT NULL,
                  properties %s)""".formatted(bytesType));
        transaction.update("""
                CREATE TABLE varve_tables (
                  name_key VARCHAR(500) PRIMARY KEY,
                  parent_key VARCHAR(500) NOT NULL REFERENCES varve_namespaces (name_key),
                  name VARCHAR(500) NOT NULL,
                  location VARCHAR(4000) NOT NULL,
                  location_hash VARCHAR(64) NOT NULL UNIQUE,
                  is_external BOOLEAN NOT NULL,
                  table_uuid VARCHAR(64) NOT NULL UNIQUE,
                  version BIGINT NOT NULL,
                  commit_uuid VARCHAR(64) NOT NULL)""");
        transaction.update("""
                CREATE TABLE varve_commits (
                  table_uuid VARCHAR(64) NOT NULL REFERENCES varve_tables (table_uuid) ON DELETE CASCADE,
                  version BIGINT NOT NULL,
                  content %s NOT NULL,
                  PRIMARY KEY (table_uuid, version))""".formatted(bytesType));
        transaction.update("INSERT INTO varve_namespaces (name_key, name) VALUES ('[]', '[]')");
    }

    /** Fails if the name or the location is too long for its column. */
    static void requireFits(List<String> name, String location) {
        if (Math.max(json(name).length(), key(name).length()) > MAX_NAME || location.length() > MAX_LOCATION) {
            throw VarveException.of(
                    "VARVE_INVALID_NAME",
                    "A jdbc catalog takes a full name of at most " + MAX_NAME
                            + " characters, with three more for each part, and a location of at most " + MAX_LOCATION
                            + ".",
                    "Choose a shorter one.");
        }
    }

    boolean mayHaveRunBefore() {
        return transaction.mayHaveRunBefore();
    }

    /** The properties of a namespace, or empty if there is no such namespace. */
    Optional<Map<String, String>> namespace(List<String> name) throws SQLException {
        return transaction
                .<Map<String, String>>query(
                        "SELECT properties FROM varve_namespaces WHERE name_key = ?",
                        row -> {
                            byte[] stored = row.getBytes(1);
                            return stored == null
                                    ? new TreeMap<>()
                                    : parse(
                                            new String(stored, StandardCharsets.UTF_8),
                                            new TypeReference<TreeMap<String, String>>() {});
                        },
                        key(name))
                .stream()
                .findFirst();
    }

    List<List<String>> namespacesIn(List<String> parent) throws SQLException {
        return transaction.query(
                "SELECT name FROM varve_namespaces WHERE parent_key = ?", row -> parts(row.getString(1)), key(parent));
    }

    /** Adds the namespace and those around it, unless they exist. */
    void addNamespace(List<String> name) throws SQLException {
        if (namespace(name).isEmpty()) {
            addNamespace(parent(name));
            transaction.update(
                    "INSERT INTO varve_namespaces (name_key, parent_key, name) VALUES (?, ?, ?)",
                    key(name),
                    key(parent(name)),
                    json(name));
        }
    }

    int setProperties(List<String> namespace, Map<String, String> properties) throws SQLException {
        return transaction.update(
                "UPDATE varve_namespaces SET properties = ? WHERE name_key = ?",
                json(properties).getBytes(StandardCharsets.UTF_8),
                key(namespace));
    }

    int removeNamespace(List<String> name) throws SQLException {
        return transaction.update("DELETE FROM varve_namespaces WHERE name_key = ?", key(name));
    }

    Optional<TableRow> table(List<String> name) throws SQLException {
        return tables("name_key = ?", key(name)).stream().findFirst();
    }

    Optional<TableRow> tableWithUuid(String uuid) throws SQLException {
        return tables("table_uuid = ?", uuid).stream().findFirst();
    }

    Optional<TableRow> tableAt(String location) throws SQLException {
        return tables("location_hash = ?", DigestUtils.sha256Hex(location)).stream()
                .findFirst();
    }

    List<TableRow> tablesIn(List<String> namespace) throws SQLException {
        return tables("parent_key = ?", key(namespace));
    }

    void addTable(TableRow table) throws SQLException {
        addNamespace(parent(table.name()));
        transaction.update(
                "INSERT INTO varve_tables (name_key, parent_key, name, location, location_hash, is_external, table_uuid, version, commit_uuid) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                key(table.name()),
                key(parent(table.name())),
                json(table.name()),
                table.location(),
                DigestUtils.sha256Hex(table.location()),
                table.isExternal(),
                table.uuid(),
                table.version(),
                table.commitUuid());
    }

    int renameTable(String uuid, List<String> name) throws SQLException {
        addNamespace(parent(name));
        return transaction.update(
                "UPDATE varve_tables SET name_key = ?, parent_key = ?, name = ? WHERE table_uuid = ?",
                key(name),
                key(parent(name)),
                json(name),
                uuid);
    }

    int removeTable(String uuid) throws SQLException {
        return transaction.update("DELETE FROM varve_tables WHERE table_uuid = ?", uuid);
    }

    /**
     * Inserts a commit if {@code parent} is the table's newest, and deletes the row of the parent, which must be in the
     * folder. The primary key alone would let a stalled writer insert a version whose row has been deleted. So this first
     * updates the table's row, which also makes it wait for any other transaction on the table.
     */
    boolean addCommit(String location, TableVersion parent, TableVersion version, byte[] bytes) throws SQLException {
        int changed = transaction.update(
                "UPDATE varve_tables SET version = ?, commit_uuid = ? WHERE table_uuid = ? AND commit_uuid = ? AND location = ?",
                version.version(),
                version.commitUuid(),
                version.uuid(),
                parent.commitUuid(),
                location);
        if (changed == 1) {
            transaction.update("DELETE FROM varve_commits WHERE table_uuid = ?", version.uuid());
            transaction.update(
                    "INSERT INTO varve_commits (table_uuid, version, content) VALUES (?, ?, ?)",
                    version.uuid(),
                    version.version(),
                    bytes);
        }
        return changed == 1;
    }

    Optional<Registration.Commit> commitAfter(String location, TableVersion version) throws SQLException {
        return transaction
                .query(
                        "SELECT c.version, c.content FROM varve_commits c JOIN varve_tables t ON t.table_uuid = c.table_uuid WHERE c.table_uuid = ? AND c.version > ? AND t.location = ?",
                        row -> new Registration.Commit(row.getLong(1), row.getBytes(2)),
                        version.uuid(),
                        version.version(),
                        location)
                .stream()
                .findFirst();
    }

    private List<TableRow> tables(String condition, String value) throws SQLException {
        return transaction.query(
                SELECT_TABLES + condition,
                row -> new TableRow(
                        parts(row.getString(1)),
                        row.getString(2),
                        row.getBoolean(3),
                        row.getString(4),
                        row.getLong(5),
                        row.getString(6)),
                value);
    }

    private static List<String> parent(List<String> name) {
        return name.subList(0, name.size() - 1);
    }

    private static String key(List<String> name) {
        return json(name.stream().map(part -> part.toLowerCase(Locale.ROOT)).toList());
    }

    private static String json(Object value) {
        return JSON.valueToTree(value).toString();
    }

    private static List<String> parts(String name) throws SQLException {
        return parse(name, new TypeReference<List<String>>() {});
    }

    private static <T> T parse(String text, TypeReference<T> type) throws SQLException {
        try {
            return JSON.readValue(text, type);
        } catch (IOException e) {
            throw new SQLException("one of its rows holds " + text + ", which Varve did not write", "22032", e);
        }
    }
}
