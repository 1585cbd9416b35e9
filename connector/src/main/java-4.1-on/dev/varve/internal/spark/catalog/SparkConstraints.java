package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.commit.schema.DefinitionEditor;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.spark.catalyst.SparkCaller;
import dev.varve.internal.spark.session.BackedByTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalogCapability;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.connector.catalog.constraints.Check;
import org.apache.spark.sql.connector.catalog.constraints.Constraint;

/** Connects a table's constraints to the interface that Spark has for them since 4.1. */
public final class SparkConstraints {
    static final boolean HAVE_SYNTAX = true;

    /** A table that shows its constraints. */
    public interface OfTable extends BackedByTable, Table {
        /**
         * Varve's writers enforce the constraints, so Spark is kept from adding checks of its own. Those would follow the
         * writer's time zone, and would also test the NULLs that stand for a row which a {@code MERGE} deletes.
         */
        @Override
        default Constraint[] constraints() {
            List<CheckConstraint> all = state().version().definition().constraints();
            return all.isEmpty() || SparkCaller.isAddingConstraintChecks()
                    ? new Constraint[0]
                    : all.stream()
                            .map(each -> Constraint.check(each.name())
                                    .predicateSql(each.condition())
                                    .enforced(true)
                                    .validationStatus(Constraint.ValidationStatus.VALID)
                                    .build())
                            .toArray(Constraint[]::new);
        }
    }

    /** A catalog that accepts constraints. It passes those of a new table on as the properties that stand for them. */
    public interface OfCatalog extends StagingTableCatalog {
        @Override
        default Set<TableCatalogCapability> capabilities() {
            return Set.of(TableCatalogCapability.SUPPORT_TABLE_CONSTRAINT);
        }

        @Override
        @SuppressWarnings("deprecation")
        default Table createTable(Identifier name, TableInfo table)
                throws TableAlreadyExistsException, NoSuchNamespaceException {
            return createTable(name, table.columns(), table.partitions(), properties(table));
        }

        /** Spark passes the source's columns, partitioning and constraints, and leaves its properties to the catalog. */
        @SuppressWarnings({"MissingOverride", "deprecation"}) // Since Spark 4.2.
        default Table createTableLike(Identifier name, TableInfo table, Table source)
                throws TableAlreadyExistsException, NoSuchNamespaceException {
            Map<String, String> given = properties(table);
            Map<String, String> all = new HashMap<>();
            if (source instanceof VarveTable like) {
                all.putAll(
                        DeclaredProperties.toCreateAgain(like.state().version().definition()));
                all.put(PROP_PROVIDER, DeclaredProperties.PROVIDER);
                all.keySet().removeIf(key -> given.keySet().stream().anyMatch(key::equalsIgnoreCase));
            }
            all.putAll(given);
            return createTable(name, table.columns(), table.partitions(), all);
        }

        @Override
        @SuppressWarnings("deprecation")
        default StagedTable stageCreate(Identifier name, TableInfo table)
                throws TableAlreadyExistsException, NoSuchNamespaceException {
            return stageCreate(name, table.columns(), table.partitions(), properties(table));
        }

        @Override
        @SuppressWarnings("deprecation")
        default StagedTable stageReplace(Identifier name, TableInfo table)
                throws NoSuchNamespaceException, NoSuchTableException {
            return stageReplace(name, table.columns(), table.partitions(), properties(table));
        }

        @Override
        @SuppressWarnings("deprecation")
        default StagedTable stageCreateOrReplace(Identifier name, TableInfo table) throws NoSuchNamespaceException {
            return stageCreateOrReplace(name, table.columns(), table.partitions(), properties(table));
        }
    }

    private SparkConstraints() {}

    /** Adds or drops a constraint. Returns false for any other change. */
    static boolean apply(SparkSession spark, DefinitionEditor editor, TableChange change) {
        if (change instanceof TableChange.AddConstraint add) {
            DeclaredProperties.addConstraint(spark, editor, add.constraint().name(), condition(add.constraint()));
        } else if (change instanceof TableChange.DropConstraint drop) {
            editor.dropConstraint(drop.name(), drop.ifExists());
        } else {
            return false;
        }
        return true;
    }

    private static Map<String, String> properties(TableInfo table) {
        Map<String, String> all = table.properties();
        for (Constraint each : table.constraints()) {
            all = DeclaredProperties.merge(
                    all, Map.of(TableProperties.CHECK_CONSTRAINT + each.name(), condition(each)));
        }
        return all;
    }

    private static String condition(Constraint constraint) {
        if (constraint instanceof Check check && check.enforced() && !check.rely()) {
            return check.predicateSql();
        }
        throw VarveException.of(
                "VARVE_INVALID_CONSTRAINT",
                "Cannot add " + constraint.toDDL()
                        + ": Varve keeps only CHECK constraints that are ENFORCED and NORELY, as they are by default.",
                constraint instanceof Check
                        ? "Leave those words out."
                        : "Leave the constraint out. To keep a key unique, set the property 'unique-key'.");
    }
}
