import type { ReactElement } from 'react';
import { Grid, Page } from '../../ui/layout';
import { ComparisonSection } from './comparison-section';
import { ModelSection } from './model-section';
import './model-tab.css';

export default function ModelTab(): ReactElement {
  return (
    <Page>
      <Grid>
        <ComparisonSection />
        <ModelSection />
      </Grid>
    </Page>
  );
}
