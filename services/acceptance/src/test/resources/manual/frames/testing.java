import io.quorate.testkit.simulation.*;
import io.quorate.testkit.simulation.clients.*;
import io.quorate.testkit.simulation.cluster.*;
import io.quorate.testkit.simulation.service.*;

public class Examples extends Given {
    public void aScenarioChangesTheLeader() {
        // @ run new Simulation
    }
}
