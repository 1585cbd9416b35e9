package dev.varve.internal.spark.catalyst.rules;

import dev.varve.VarveException;
import dev.varve.internal.config.OptionNames;
import dev.varve.internal.spark.catalog.DeclaredProperties;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.Origin;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;

/** Refuses the statements that Spark would get wrong before the connector is asked anything. */
final class RefuseUnsafeStatements extends Rule<LogicalPlan> {
    private static final Pattern OPTIONS_CLAUSE = Pattern.compile("(?i)WITH\\s*[(/-]");

    private final SparkSession spark;

    RefuseUnsafeStatements(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (plan instanceof ReplaceTableAsSelect replace) {
            requireLocation(replace.name(), replace.tableSpec());
            apply(replace.query());
        } else if (plan instanceof ReplaceTable replace) {
            requireLocation(replace.name(), replace.tableSpec());
        } else if (Plans.withSubqueries(plan).anyMatch(KeepOptionsApart::readsVarveTable)) {
            Plans.withSubqueries(plan).filter(CTERelationRef.class::isInstance).forEach(this::requireNoOptions);
        }
        return plan;
    }

    /** Spark's session catalog drops the old name first, and only then finds out that the new table cannot be created. */
    private static void requireLocation(LogicalPlan name, TableSpecBase table) {
        if (name instanceof ResolvedIdentifier resolved
                && resolved.catalog() instanceof V2SessionCatalog
                && table.provider().exists(DeclaredProperties.PROVIDER::equalsIgnoreCase)
                && table.location().isEmpty()) {
            throw VarveException.of(
                    "VARVE_NO_PATH",
                    "Cannot replace " + resolved.identifier()
                            + ": Spark's session catalog needs the folder of a Varve table.",
                    "Give the statement a LOCATION, or give saveAsTable the option 'path'.");
        }
    }

    /** Spark has dropped the options of a common table expression by now, so they are read again from the statement's text. */
    private void requireNoOptions(LogicalPlan reference) {
        Origin origin = reference.origin();
        if (origin.sqlText().isEmpty()
                || !OPTIONS_CLAUSE.matcher(origin.sqlText().get()).find()) {
            return;
        }
        List<String> options = Plans.parse(spark, origin.sqlText().get())
                .flatMap(RefuseUnsafeStatements::withinDefinitions)
                .flatMap(node -> node instanceof UnresolvedRelation mention
                                && mention.origin().startIndex().equals(origin.startIndex())
                        ? mention.options().asCaseSensitiveMap().keySet().stream()
                        : Stream.<String>empty())
                .filter(name -> OptionNames.ours(name).isPresent())
                .distinct()
                .toList();
        if (!options.isEmpty()) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_OPTION",
                    "Cannot give the options " + options
                            + " to a common table expression: Spark would not pass them on to its table.",
                    "Give them to the table inside the expression.");
        }
    }

    /** A node, and the nodes of the subqueries and common table expressions that it defines. */
    private static Stream<LogicalPlan> withinDefinitions(LogicalPlan node) {
        return Stream.concat(
                Stream.of(node),
                ScalaCollections.list(node.innerChildren()).stream()
                        .flatMap(inner -> Plans.nodes((LogicalPlan) inner))
                        .flatMap(RefuseUnsafeStatements::withinDefinitions));
    }
}
