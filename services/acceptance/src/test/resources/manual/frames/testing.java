import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.*;
import io.quorate.testkit.simulation.clients.*;
import io.quorate.testkit.simulation.cluster.*;
import io.quorate.testkit.simulation.service.*;
import io.quorate.testkit.simulation.world.*;

public class Examples extends SnippetFixtures {
    public void aScenarioChangesTheLeader() {
        //@ run new Simulation
    }
}
