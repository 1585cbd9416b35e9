package dev.varve;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class LayeringTest {
    private static final String PLAN = "dev.varve.internal.plan..";
    private static final String FORMAT = "dev.varve.internal.format..";
    private static final String ROOT = "dev.varve";

    /** From the top down. The root package holds only the exception that every layer throws. */
    private static final List<String> LAYERS = List.of(
            "dev.varve.spark..",
            "dev.varve.internal.spark..",
            PLAN,
            "dev.varve.internal.commit..",
            "dev.varve.internal.storage..",
            FORMAT,
            "dev.varve.partitioning..",
            ROOT);

    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(ROOT);

    @Test
    void everyClassBelongsToALayer() {
        classes().should().resideInAnyPackage(from(LAYERS.get(0))).check(MAIN);
    }

    @Test
    void importsPointOnlyDownward() {
        for (int layer = 1; layer < LAYERS.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAPackage(LAYERS.get(layer))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(LAYERS.subList(0, layer).toArray(String[]::new))
                    .allowEmptyShould(true)
                    .check(MAIN);
        }
    }

    @Test
    void planningAndWhatLiesBelowItKnowNoSpark() {
        noClasses()
                .that()
                .resideInAnyPackage(from(PLAN))
                .and()
                .doNotHaveSimpleName("InSpark")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.spark..", "scala..")
                .check(MAIN);
    }

    @Test
    void theFormatAndWhatLiesBelowItKnowNoHadoop() {
        noClasses()
                .that()
                .resideInAnyPackage(from(FORMAT))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.hadoop..")
                .check(MAIN);
    }

    @Test
    void everyFailureIsMadeSoThatSparkCanReadItsCode() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT)
                .should()
                .callConstructorWhere(target(owner(type(VarveException.class))))
                .check(MAIN);
    }

    @Test
    void everyCommitOfASessionGoesWhereSparksCacheHearsOfIt() {
        noClasses()
                .that()
                .resideInAPackage("dev.varve.internal.spark..")
                .and()
                .doNotHaveSimpleName("Commits")
                .should()
                .dependOnClassesThat()
                .haveSimpleName("Committer")
                .check(MAIN);
    }

    private static String[] from(String top) {
        return LAYERS.subList(LAYERS.indexOf(top), LAYERS.size()).toArray(String[]::new);
    }
}
