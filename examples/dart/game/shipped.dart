import '../generated_tables/levels.dart';
import 'crossing.dart';
import 'recipe.dart';

/// A level as players get it.
Crossing startLevel(int level) {
  final LevelSetting(:intensity, :salt, :knobs) = settingFor(level);
  return Crossing(Layout(level, intensity: intensity, salt: salt, overrides: knobs));
}
