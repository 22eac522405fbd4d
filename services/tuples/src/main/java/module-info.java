/** A tuple space: its typed client, recipes for coordination, and the service that replicas run. */
module io.quorate.tuples {
    requires transitive io.quorate;

    exports io.quorate.tuples;
    exports io.quorate.tuples.recipes;
    exports io.quorate.tuples.service;

    uses io.quorate.tuples.service.Policy;
    uses io.quorate.tuples.service.Trigger;
}
