package dev.varve;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.core.domain.properties.HasReturnType.Predicates.rawReturnType;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.Source;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayeringTest {
    private static final String ROOT = "dev.varve";
    private static final String DATA = "dev.varve.internal.data..";
    private static final String SPARK = "dev.varve.internal.spark..";
    private static final String CATALYST = "dev.varve.internal.spark.catalyst..";

    /** Spark's public packages, and those of its column vectors. */
    private static final String[] ALLOWED_PACKAGES = Stream.of(
                    "api.java..",
                    "broadcast",
                    "sql.execution.vectorized",
                    "sql.sources",
                    "sql.streaming",
                    "sql.types",
                    "sql.vectorized",
                    "unsafe.types")
            .map("org.apache.spark."::concat)
            .toArray(String[]::new);

    private static final Set<String> ALLOWED_CLASSES = Set.of(
            // Spark's public API.
            "org.apache.spark.SparkContext",
            "org.apache.spark.SparkThrowable",
            "org.apache.spark.TaskContext",
            "org.apache.spark.TaskKilledException",
            "org.apache.spark.sql.DataFrameReader",
            "org.apache.spark.sql.Dataset",
            "org.apache.spark.sql.Row",
            "org.apache.spark.sql.RowFactory",
            "org.apache.spark.sql.RuntimeConfig",
            "org.apache.spark.sql.SQLContext",
            "org.apache.spark.sql.SaveMode",
            "org.apache.spark.sql.SparkSession",
            "org.apache.spark.sql.SparkSession$Builder",
            "org.apache.spark.sql.SparkSessionExtensions",
            "org.apache.spark.sql.SparkSessionExtensionsProvider",
            "org.apache.spark.sql.catalog.Catalog",
            "org.apache.spark.sql.util.CaseInsensitiveStringMap",
            "org.apache.spark.util.CollectionAccumulator",
            "org.apache.spark.util.TaskCompletionListener",
            "org.apache.spark.util.TaskFailureListener",
            // The Scala types in the signatures of that API.
            "scala.Option",
            "scala.Tuple2",
            "scala.collection.immutable.Map",
            "scala.runtime.BoxedUnit",
            // The exceptions that the catalog interfaces declare.
            "org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException",
            "org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException",
            "org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException",
            "org.apache.spark.sql.catalyst.analysis.NoSuchTableException",
            "org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException",
            "org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException",
            // Rows, in which a connector exchanges data with Spark.
            "org.apache.spark.sql.catalyst.InternalRow",
            "org.apache.spark.sql.catalyst.expressions.GenericInternalRow",
            "org.apache.spark.sql.catalyst.expressions.JoinedRow",
            "org.apache.spark.sql.catalyst.expressions.SpecializedGetters",
            "org.apache.spark.sql.catalyst.expressions.UnsafeArrayData",
            "org.apache.spark.sql.catalyst.expressions.UnsafeProjection",
            "org.apache.spark.sql.catalyst.expressions.UnsafeRow",
            "org.apache.spark.sql.catalyst.util.ArrayBasedMapData",
            "org.apache.spark.sql.catalyst.util.ArrayData",
            "org.apache.spark.sql.catalyst.util.GenericArrayData",
            "org.apache.spark.sql.catalyst.util.MapData");

    private static final Set<String> INTERNAL_METHODS =
            Set.of("sessionState", "sharedState", "queryExecution", "logicalPlan", "withActive", "executorMemory");

    private static final DescribedPredicate<JavaClass> SPARK_OR_SCALA =
            resideInAnyPackage("org.apache.spark..", "scala..");
    private static final DescribedPredicate<JavaClass> NOT_ALLOWED =
            SPARK_OR_SCALA.and(not(describe("on the allow-list", LayeringTest::isAllowed)));

    /** The connector's main classes, without the tests that share their packages. */
    private static final JavaClasses MAIN = new ClassFileImporter()
            .importUrl(
                    VarveException.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(MAIN);
    }

    /** The other packages, from {@code errors} up to {@code report}, may not use Spark even through these. */
    @Test
    void onlyTheDataAndSparkPackagesKnowSpark() {
        DescribedPredicate<JavaClass> usesSpark = resideInAnyPackage(DATA, SPARK, "dev.varve.spark..");
        noClasses()
                .that(not(usesSpark))
                .and()
                .doNotHaveFullyQualifiedName(VarveException.class.getName() + "$InSpark")
                .should()
                .dependOnClassesThat(SPARK_OR_SCALA.or(usesSpark))
                .check(MAIN);
    }

    @Test
    void theLowestPackagesKnowNoHadoop() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        ROOT,
                        "dev.varve.partitioning..",
                        "dev.varve.internal.errors..",
                        "dev.varve.internal.types..",
                        "dev.varve.internal.metadata..",
                        "dev.varve.internal.expressions..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.hadoop..")
                .check(MAIN);
    }

    /** The data packages run on executors, which have no session. */
    @Test
    void theDataPackagesKnowNoSession() {
        noClasses()
                .that()
                .resideInAPackage(DATA)
                .should()
                .dependOnClassesThat()
                .haveSimpleName("SparkSession")
                .check(MAIN);
    }

    @Test
    void onlyTheCatalystPackagesUseSparksInternalClasses() {
        noClasses()
                .that()
                .resideOutsideOfPackage(CATALYST)
                .should()
                .dependOnClassesThat(NOT_ALLOWED)
                // ArchUnit does not count the result of a call as a dependency.
                .orShould()
                .callMethodWhere(target(rawReturnType(NOT_ALLOWED.and(resideInAPackage("org.apache.spark..")))))
                .check(MAIN);
    }

    @Test
    void onlyTheCatalystPackagesCallSparksInternalMethods() {
        noClasses()
                .that()
                .resideOutsideOfPackage(CATALYST)
                .should()
                .accessTargetWhere(describe(
                        "the target is an internal method of a public Spark class",
                        access -> SPARK_OR_SCALA.test(access.getTargetOwner())
                                && INTERNAL_METHODS.contains(access.getName())))
                .check(MAIN);
    }

    @Test
    void errorsAreCreatedByTheFactoryThatLetsSparkReadTheirCode() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT)
                .should()
                .callConstructorWhere(target(owner(type(VarveException.class))))
                .check(MAIN);
    }

    @Test
    void sparkPackagesCommitOnlyThroughCommitsWhichRefreshesSparksCache() {
        noClasses()
                .that()
                .resideInAPackage(SPARK)
                .and()
                .doNotHaveSimpleName("Commits")
                .should()
                .dependOnClassesThat()
                .haveSimpleName("Committer")
                .check(MAIN);
    }

    private static boolean isAllowed(JavaClass used) {
        JavaClass element = used.getBaseComponentType();
        return ALLOWED_CLASSES.contains(element.getName())
                || resideInAnyPackage(ALLOWED_PACKAGES).test(element)
                || isConnectorApi(element);
    }

    /** The connector API is written in Java. Its packages also hold internal Scala classes, such as CatalogManager. */
    private static boolean isConnectorApi(JavaClass used) {
        return used.getPackageName().startsWith("org.apache.spark.sql.connector.")
                && used.getSource().flatMap(Source::getFileName).orElse("").endsWith(".java");
    }
}
