import io.quorate.testkit.simulation.*;

public class Examples extends Given {
    public void aScenarioChangesTheLeader() {
        // @ run new Simulation
    }
}
