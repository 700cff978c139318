namespace Balloons
{
    public static class Shipped
    {
        /// <summary>A level as players get it.</summary>
        public static Gallery StartLevel(int level)
        {
            LevelSetting setting = Levels.SettingFor(level);
            return new Gallery(level, setting.Salt, setting.WholeKnob("darts", Gallery.UntunedDarts));
        }
    }
}
